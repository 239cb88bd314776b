from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdecr.data import schemas
from cdecr.results.stable_ids import carry_over_ids
from cdecr.results.validation import check_result
from tests.results.cluster_results import build_result, get_clusters


def carry_over_all(*partitions):
    result = None
    for partition in partitions:
        result = carry_over_ids(build_result(partition), result)
    return result


def get_event_changes(result):
    changes = result.changes[result.changes.kind == "event"].fillna({"other_id": ""})
    return list(changes[["id", "change", "other_id", "previous_documents", "documents"]].itertuples(False, None))


def get_aliases(result):
    aliases = result.aliases[result.aliases.kind == "event"]
    return dict(zip(aliases.id, aliases.current_id, strict=True))


@pytest.mark.parametrize(
    ("partition", "expected_ids", "expected_changes"),
    [
        (["a0 b0 c0", "a1 b1"], ["e1", "e2"], []),
        (["a1 b1 d0 e0", "a0 b0 c0"], ["e2", "e1"], [("e2", "grew", "", 2, 4)]),
        (["a0 b0 c0 c1", "a1 b1"], ["e1", "e2"], [("e1", "grew", "", 3, 3)]),
        (["a0 b0 c0", "a1 b1", "d0"], ["e1", "e2", "e3"], [("e3", "new", "", 0, 1)]),
        (["a0 b0 c0"], ["e1"], [("e2", "removed", "", 2, 0)]),
        (["a0 b0 c0 a1 b1"], ["e1"], [("e1", "grew", "", 3, 3), ("e2", "merged", "e1", 2, 0)]),
        (["a1 b1", "b0 c0", "a0"], ["e2", "e1", "e3"], [("e1", "shrank", "", 3, 2), ("e3", "split", "e1", 0, 1)]),
        (["a0 b0 c0 a1", "b1"], ["e1", "e2"], [("e1", "grew", "", 3, 3), ("e2", "shrank", "", 2, 1)]),
    ],
    ids=["unchanged", "documents", "mentions", "new", "removed", "merged", "split", "tie"],
)
def test_event_changes(partition, expected_ids, expected_changes):
    result = carry_over_all(["a0 b0 c0", "a1 b1"], partition)
    assert result.events.cluster_id.tolist() == expected_ids
    assert get_event_changes(result) == expected_changes
    check_result(result)


def test_stray_mention_does_not_keep_merged_id():
    result = carry_over_all(["a0 b0 c0 d0", "a1 b1 c1"], ["a0 b0 c0 d0 a1 b1", "c1"])
    assert result.events.cluster_id.tolist() == ["e1", "e3"]
    assert get_aliases(result) == {"e2": "e1"}


def test_number_of_removed_event_is_not_reused():
    result = carry_over_all(["a0", "b0"], ["a0"], [], ["c0"])
    assert result.events.cluster_id.tolist() == ["e3"]
    assert result.stories.story_id.tolist() == ["s3"]


def test_aliases_follow_later_merges_and_removals():
    partitions = [["a0 b0 c0 d0", "a1 b1", "c1"], ["a0 b0 c0 d0", "a1 b1 c1"], ["a0 b0 c0 d0 a1 b1 c1"]]
    assert get_aliases(carry_over_all(*partitions, partitions[-1])) == {"e2": "e1", "e3": "e1"}
    assert get_aliases(carry_over_all(*partitions, ["e0"])) == {}


def test_shifted_spans_and_row_number_ids_match():
    previous = build_result(["b0 c0", "b1"])
    result = build_result(["a1 b1", "b0 c0"])
    doc_ids = {"a": "b", "b": "c", "c": "d"}
    mentions = result.mentions.assign(doc_id=result.mentions.doc_id.map(doc_ids), end=result.mentions.end - 1)
    result = replace(result, documents=result.documents.assign(doc_id=list(doc_ids.values())), mentions=mentions)
    assert carry_over_ids(result, previous).events.cluster_id.tolist() == ["e2", "e1"]


def test_ids_that_a_user_chose_are_kept():
    previous = build_result(["a0"])
    previous = replace(
        previous, events=previous.events.assign(cluster_id="fire"), mentions=previous.mentions.assign(cluster_id="fire")
    )
    assert carry_over_ids(build_result(["b0", "a0"]), previous).events.cluster_id.tolist() == ["e1", "fire"]


def add_entities(result, doc_ids):
    """Give each of `doc_ids` an entity, which is the location of its first event."""
    rows = [(doc_id, f"n{number}", f"x{number}") for number, doc_id in enumerate(doc_ids, 1)]
    event_ids = result.mentions.groupby("doc_id").cluster_id.first()
    mention_rows = [(doc, "m", 0, 1, chain, doc, 1.0, 0, 1, "entity", entity) for doc, chain, entity in rows]
    return replace(
        result,
        mentions=pd.concat([result.mentions, schemas.RESULT_MENTIONS.build_frame(mention_rows)]),
        events=result.events.assign(location_id=[entity for _, _, entity in rows]),
        entities=schemas.ENTITIES.build_frame((chain, doc, doc, 1) for doc, chain, _ in rows),
        entity_mentions=schemas.RESULT_ENTITY_MENTIONS.build_frame(
            (doc, "m", 0, 1, entity, doc, 0, 1) for doc, _, entity in rows
        ),
        linked_entities=schemas.LINKED_ENTITIES.build_frame(
            (entity, "location", doc, 1, None, None, 1, 1) for doc, _, entity in rows
        ),
        participants=schemas.PARTICIPANTS.build_frame(
            (event_ids[doc], entity, "agent", doc, 1) for doc, _, entity in rows
        ),
    )


def test_every_table_is_renamed():
    previous = add_entities(build_result(["b0"]), "b")
    result = carry_over_ids(add_entities(build_result(["a0", "b0"]), "ab"), previous)
    check_result(result)
    assert result.mentions.cluster_id.tolist() == ["e2", "e1", "n2", "n1"]
    assert result.mentions.entity_id.dropna().tolist() == ["x2", "x1"]
    assert result.events.location_id.tolist() == result.linked_entities.entity_id.tolist() == ["x2", "x1"]
    assert result.entity_mentions.entity_id.tolist() == result.participants.entity_id.tolist() == ["x2", "x1"]
    assert result.participants.cluster_id.tolist() == ["e2", "e1"]
    assert result.entities.cluster_id.tolist() == ["n2", "n1"]
    assert result.documents.story_id.tolist() == result.events.story_id.tolist() == ["s2", "s1"]
    assert result.changes[["kind", "id"]].to_numpy().tolist() == [
        ["event", "e2"],
        ["story", "s2"],
        ["entity", "x2"],
        ["entity", "n2"],
    ]


# A run maps some mentions to clusters, so two runs differ by any additions, removals, merges and splits.
RUNS = st.dictionaries(st.sampled_from([f"{doc}{index}" for doc in "abc" for index in range(3)]), st.integers(0, 3))


@settings(max_examples=15)
@given(st.lists(RUNS, min_size=2, max_size=4))
def test_invariants_of_any_history(runs):
    previous = None
    previous_clusters = {}
    used_ids = set()
    expected_aliases = {}
    for run in runs:
        partition = [" ".join(name for name in run if run[name] == label) for label in dict.fromkeys(run.values())]
        result = carry_over_ids(build_result(partition), previous)
        clusters = get_clusters(result)
        assert list(clusters.values()) == [set(names.split()) for names in partition]
        assert not (clusters.keys() - previous_clusters.keys()) & used_ids

        id_by_mention = {name: cluster_id for cluster_id, names in clusters.items() for name in names}
        aliases = get_aliases(result)
        successors = {}
        for old_id, old_names in previous_clusters.items():
            overlaps = Counter(id_by_mention[name] for name in old_names if name in id_by_mention)
            successor = old_id if old_id in clusters else aliases.get(old_id)
            assert overlaps[successor] == max(overlaps.values(), default=0)
            assert (successor is None) == (not overlaps)
            if successor is not None:
                successors[old_id] = successor
                assert len(previous_clusters[successor] & clusters[successor]) >= overlaps[successor]
        expected_aliases = {old: successors[new] for old, new in expected_aliases.items() if new in successors}
        expected_aliases |= {old: new for old, new in successors.items() if old != new}
        assert aliases == expected_aliases

        if previous is not None:
            changes = get_event_changes(result)
            assert {row[0] for row in changes if row[1] in ("new", "split")} == clusters.keys() - previous_clusters
            assert {row[0] for row in changes if row[1] in ("merged", "removed")} == previous_clusters.keys() - clusters
        used_ids |= clusters.keys()
        previous = result
        previous_clusters = clusters
