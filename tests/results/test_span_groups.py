from dataclasses import replace

import pandas as pd
import pytest
lazy import spacy

from cdecr.results.result import Result
from cdecr.results.span_groups import write_span_groups

TEXT = "The Ora sank and Malk fled after the sinking."


def make_mentions(rows):
    """Return mentions from `rows` of a `doc_id`, a substring of `TEXT`, a `cluster_id` and a `kind`."""
    mentions = pd.DataFrame(rows, columns=["doc_id", "text", "cluster_id", "kind"])
    starts = mentions.text.map(TEXT.index)
    return mentions.assign(start=starts, end=starts + mentions.text.str.len())


def make_result(*mention_rows):
    events = pd.DataFrame({"cluster_id": ["e1", "e7"], "label": ["Malk fled", "Ora sank"], "documents": [1, 2]})
    return Result(pd.DataFrame(), make_mentions(mention_rows), events, pd.DataFrame())


def list_groups(doc):
    return {key: [(span.text, span.id_, span.label_) for span in group] for key, group in doc.spans.items()}


RESULT = make_result(
    ("a", "sinking", "e7", "event"),
    ("a", "fled", "e1", "event"),
    ("a", "sank", "e7", "event"),
    ("b", "sank", "e7", "event"),
)


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def test_groups_are_numbered_by_first_mention(nlp):
    doc = nlp(TEXT)
    write_span_groups(RESULT, ["b", "a"], [None, doc])
    restored = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert list_groups(restored) == {
        "event_clusters_1": [("sank", "e7", "EVENT"), ("sinking", "e7", "EVENT")],
        "event_clusters_2": [("fled", "e1", "EVENT")],
    }
    assert restored.spans["event_clusters_1"].attrs == {"id": "e7", "label": "Ora sank", "documents": 2}


def test_misaligned_mentions_expand_to_tokens(nlp):
    doc = nlp(TEXT)
    result = make_result(("a", "sink", "e7", "event"), ("a", "ing", "e7", "event"), ("a", "lk fl", "e1", "event"))
    write_span_groups(result, ["a"], [doc])
    assert [[span.text for span in group] for group in doc.spans.values()] == [["Malk fled"], ["sinking"]]


@pytest.mark.parametrize(("doc_id", "expected_keys"), [("b", ["event_clusters_1"]), ("c", [])])
def test_second_call_replaces_only_own_groups(nlp, doc_id, expected_keys):
    doc = nlp(TEXT)
    doc.spans["coref_clusters_1"] = [doc[:2]]
    write_span_groups(RESULT, ["a"], [doc])
    write_span_groups(RESULT, [doc_id], [doc])
    assert list(doc.spans) == ["coref_clusters_1", *expected_keys]
    assert all(len(group) == 1 for group in doc.spans.values())


def test_entities_are_linked_if_available(nlp):
    doc = nlp(TEXT)
    entities = pd.DataFrame({"cluster_id": ["n1"], "label": ["Malk"]})
    result = replace(make_result(("a", "Malk", "n1", "entity")), entities=entities)
    write_span_groups(result, ["a"], [doc])
    assert list_groups(doc) == {"entity_clusters_1": [("Malk", "n1", "ENTITY")]}

    linked_result = replace(
        result,
        entity_mentions=result.mentions.rename(columns={"cluster_id": "entity_id"}).assign(entity_id="x3"),
        linked_entities=pd.DataFrame([{"entity_id": "x3", "type": "person", "label": "Joris Malk", "documents": 2}]),
    )
    write_span_groups(linked_result, ["a"], [doc])
    assert list_groups(doc) == {"entity_clusters_1": [("Malk", "x3", "PERSON")]}
