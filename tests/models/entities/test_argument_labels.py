import pandas as pd
import pytest

from cdecr.models.entities.argument_labels import GoldArgument, ground_arguments, iterate_role_labels

EVENTS = pd.DataFrame(
    [("a", "m1", 0, 20, 25, "arrest"), ("b", "m1", 1, 0, 5, "arrest")],
    columns=["doc_id", "mention_id", "sentence_index", "start", "end", "cluster_id"],
)
ENTITIES = pd.DataFrame(
    [
        ("a", 0, 0, 10, "Joris Malk", "person", "joris"),
        ("a", 0, 17, 19, "he", "person", "joris"),
        ("a", 0, 30, 42, "Brask Police", "organization", "police"),
        ("b", 1, 6, 15, "Ilse Malk", "person", "ilse"),
        ("b", 1, 20, 25, "Brask", "location", "brask"),
        ("c", 2, 0, 5, "ferry", "other", "ferry"),
    ],
    columns=["doc_id", "sentence_index", "start", "end", "text", "type", "cluster_id"],
)


@pytest.mark.parametrize(
    ("role", "text", "expected"),
    [
        ("patient", "Captain Joris Malk", {"joris"}),
        ("patient", "Malk", {"joris", "ilse"}),
        ("agent", "Brask police", {"police"}),
        ("location", "Brask, Norway", {"brask"}),
        ("patient", "ferry", set()),
    ],
)
def test_argument_names_most_similar_entity(role, text, expected):
    assert ground_arguments({("a", "m1"): [(role, text)]}, EVENTS, ENTITIES) == {0: [GoldArgument(role, expected)]}


def test_only_nearest_mention_must_have_role():
    labels = iterate_role_labels({0: [GoldArgument("patient", frozenset({"joris"}))]}, EVENTS, ENTITIES)
    roles_by_start = {entity_start: roles for _, _, _, entity_start, _, roles in labels}
    assert roles_by_start == {17: {"patient"}, 0: {"patient", "none"}, 30: {"none"}}
