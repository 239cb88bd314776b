import pandas as pd

from cdecr.models.entities.argument_labels import GoldArgument
from cdecr.models.entities.argument_metrics import count_gold_arguments, score_arguments


def test_link_matches_by_majority_entity_once():
    gold_mentions = pd.DataFrame(
        [("a", 0, 5, "malk"), ("a", 10, 15, "malk"), ("a", 20, 25, "malk"), ("a", 30, 35, "police")],
        columns=["doc_id", "start", "end", "cluster_id"],
    )
    mentions = gold_mentions.drop(columns="cluster_id").assign(entity_id=["x1", "x1", "x2", "x1"])
    links = pd.DataFrame({"cluster_id": "e1", "role": "agent", "entity_id": ["x1", "x2"]})
    arguments = [
        GoldArgument("patient", frozenset({"malk"})),
        GoldArgument("agent", frozenset({"police"})),
        GoldArgument("agent", frozenset()),
    ]
    scores = score_arguments(links, ["e1", "e1"], mentions, gold_mentions, {1: arguments})
    assert scores["participants"] == {"precision": 50, "recall": 33.3333, "f1": 40}
    assert scores["participants_with_role"]["f1"] == 0
    assert list(count_gold_arguments({1: arguments}).values()) == [1, 3, 2]
