import datetime

import pytest

from cdecr.data.collection import Collection
from cdecr.models.events.clustering.near_duplicates import assign_duplicate_ids
from tests.helpers import make_document

REPORT = (
    "A [fire] closed the old mill at Tolmar on Monday, the owner [said]. Crews from three towns [fought] it all night. "
    "Nobody was [hurt], but the roof and most of the machines are lost."
)


def find_duplicated_triggers(*texts):
    """Return the triggers that have a near-duplicate, in documents of `texts` with different titles and dates."""
    collection = Collection.from_documents(
        make_document(text, str(index), title=str(index), date=datetime.date(2030, 1, 1 + index))
        for index, text in enumerate(texts)
    )
    groups = collection.mentions.groupby(assign_duplicate_ids(collection)).text
    return sorted(groups.first()[groups.size() > 1])


@pytest.mark.parametrize("text", [REPORT, f"By Ana Reyl.\n\n{REPORT} Police [came].", REPORT.replace(" ", "\xa0 ")])
def test_duplicates_may_differ_in_title_date_whitespace_and_sentences(text):
    assert find_duplicated_triggers(REPORT, text) == ["fire", "fought", "hurt", "said"]


def test_shared_footer_is_not_duplicate():
    footer = " Ana Reyl [contributed] to this report."
    other_report = "The council [raised] the price of parking in every street of the town."
    assert find_duplicated_triggers(REPORT + footer, other_report + footer) == []


def test_short_text_on_different_date_is_not_duplicate():
    assert find_duplicated_triggers("Shares [fell] today.", "Shares [fell] today.") == []


def test_repeated_sentence_within_document_is_not_duplicate():
    assert find_duplicated_triggers("It [rained]. It [rained].") == []
