import numpy as np

from cdecr.cli.summary import format_summary
from cdecr.data.collection import Collection
from cdecr.data.labels import build_label_table
from cdecr.results.event_tables import build_result
from tests.helpers import make_document


def make_single_story_result(marked_texts):
    documents = [make_document(text, str(index)) for index, text in enumerate(marked_texts)]
    collection = Collection.from_documents(documents)
    cluster_ids = collection.get_cluster_ids(build_label_table(documents))
    mentions = collection.mentions.assign(cluster_id=cluster_ids, confidence=1.0).reset_index(names="mention_index")
    tables = {name: getattr(collection, name) for name in ("documents", "sentences", "mentions")}
    return build_result(collection.documents, np.zeros(len(documents), int), mentions, tables)


def test_summary_lists_events_before_stories():
    result = make_single_story_result(
        [
            "The ferry Ora [sank|a] off Tessel. Lifeboats [rescued|b] the crew.",
            "It [sank|a] off Tessel. They were [saved|b].",
            "Tessel [mourns] the [loss|a].",
        ]
    )
    assert format_summary(result).splitlines() == [
        "3 documents, 1 story, 6 mentions. Of 3 events, 2 are in more than one document.",
        "",
        "Main events, by number of documents",
        "     3  The ferry Ora sank off Tessel",
        "     2  Lifeboats rescued the crew",
        "",
        "Largest stories, by number of documents",
        "     3  The ferry Ora sank off Tessel",
    ]


def test_summary_shows_event_date():
    result = make_single_story_result(["The ferry Ora [sank|a] off Tessel.", "It [sank|a] in May 1992."])
    assert "     2  The ferry Ora sank off Tessel (1992-05)" in format_summary(result).splitlines()


def test_summary_without_events():
    expected = "1 document, 1 story, 0 mentions. Of 0 events, 0 are in more than one document.\n"
    assert format_summary(make_single_story_result(["Fog."])) == expected
