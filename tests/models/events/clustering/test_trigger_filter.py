import numpy as np
import pytest

from cdecr.data.collection import Collection
from cdecr.models.events.clustering.trigger_filter import filter_triggers
from tests.helpers import make_document


@pytest.mark.parametrize(
    ("marked_text", "expected_triggers"),
    [
        ("[It] was Frankfurt'[s] worst [fall] since [2016].", ["fall"]),
        ("Her [presidential] [bid] left him [unconscious] in the hall.", ["bid", "unconscious"]),
        ("Voters [sent] him to the [White] [House] despite the [coronavirus] [outbreak].", ["sent", "outbreak"]),
        ("Reyl [Wins] Tolmar Primary The governor promised change.", ["Wins"]),
        (
            "[Beating] Reyl matters more than [Brexit] or the [Tolmar Film Awards].",
            ["Beating", "Brexit", "Tolmar Film Awards"],
        ),
    ],
)
def test_filter_triggers(marked_text, expected_triggers):
    collection = Collection.from_documents([make_document(marked_text)])
    assert collection.mentions.text[filter_triggers(collection)].tolist() == expected_triggers


@pytest.mark.parametrize(
    ("marked_text", "expected_triggers"),
    [
        ("Reyl [died] in Tolmar police [custody].", ["died"]),
        ("Police in Tolmar took Reyl into [custody].", ["custody"]),
        ("[Published] in", []),
        ("Last [updated] May 27, 2031 at 5:10 p.m. ET", []),
        ("[Published] in Tolmar, the report [angered] miners.", ["Published", "angered"]),
        ("Voters sent him to the White [House].", ["House"]),
    ],
)
def test_salience_does_not_keep_state_or_byline(marked_text, expected_triggers):
    collection = Collection.from_documents([make_document(marked_text)])
    is_salient = np.ones(len(collection.mentions), bool)
    assert collection.mentions.text[filter_triggers(collection, is_salient)].tolist() == expected_triggers
