"""The precision and recall of the participants and locations of events. docs/participants.md defines a match."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cdecr.models.entities.argument_labels import GoldArguments
from cdecr.scoring.coreference import Score

# By the name of each score, the group of each role that it counts. Two arguments match only within one group.
_ROLE_GROUPS = {
    "participants": {"agent": 0, "patient": 0},
    "participants_with_role": {"agent": 0, "patient": 1},
    "locations": {"location": 0},
}


def count_gold_arguments(gold: GoldArguments) -> dict[str, int]:
    """Return the size of `gold`. A participant without a gold entity can match nothing, which bounds the recall."""
    participants = [argument for arguments in gold.values() for argument in arguments if argument.role != "location"]
    return {
        "labeled_mentions": len(gold),
        "gold_participants": len(participants),
        "gold_participants_with_entity": sum(bool(argument.entity_ids) for argument in participants),
    }


def score_arguments(
    links: pd.DataFrame,
    event_ids: Sequence[str],
    entity_mentions: pd.DataFrame,
    gold_entity_mentions: pd.DataFrame,
    gold: GoldArguments,
) -> dict[str, dict[str, float]]:
    """Return the percentages of each of `_ROLE_GROUPS`, over the event mentions in `gold`.

    Args:
        links: The `role` of an `entity_id` in the event `cluster_id`.
        event_ids: The event of each mention, whose links are the prediction for that mention.
        entity_mentions: `doc_id`, `start`, `end` and the predicted `entity_id`.
        gold_entity_mentions: `doc_id`, `start`, `end` and the gold `cluster_id`.
        gold: Each argument matches at most one link.
    """
    gold_entity_ids = _map_to_gold_entities(entity_mentions, gold_entity_mentions)
    links_by_event = defaultdict(list)
    for link in links.itertuples():
        links_by_event[link.cluster_id].append((link.role, gold_entity_ids.get(link.entity_id)))
    scores = {}
    for name, groups in _ROLE_GROUPS.items():
        counts: Counter[str] = Counter()
        for mention_index, arguments in gold.items():
            event_links = links_by_event[event_ids[mention_index]]
            predicted = [(groups[role], entity_id) for role, entity_id in event_links if role in groups]
            expected = [argument for argument in arguments if argument.role in groups]
            counts.update(predicted=len(predicted), expected=len(expected))
            for argument in expected:
                acceptable = {(groups[argument.role], entity_id) for entity_id in argument.entity_ids}
                if match := next((link for link in predicted if link in acceptable), None):
                    predicted.remove(match)
                    counts["matched"] += 1
        score = Score(counts["matched"] / max(counts["predicted"], 1), counts["matched"] / max(counts["expected"], 1))
        scores[name] = score.to_percentages()
    return scores


def _map_to_gold_entities(predicted_mentions: pd.DataFrame, gold_mentions: pd.DataFrame) -> dict[str, str]:
    """Return for each `entity_id` of `predicted_mentions` the gold `cluster_id` that most of its mentions overlap."""
    predicted = predicted_mentions[["doc_id", "start", "end", "entity_id"]]
    pairs = predicted.merge(gold_mentions, on="doc_id", suffixes=("", "_gold"))
    overlaps = np.minimum(pairs.end, pairs.end_gold) - np.maximum(pairs.start, pairs.start_gold)
    pairs = pairs.assign(overlap=overlaps)[overlaps > 0].sort_values("overlap", ascending=False, kind="stable")
    pairs = pairs.drop_duplicates(["doc_id", "start", "end"])
    counts = pairs.groupby(["entity_id", "cluster_id"]).size().sort_values(ascending=False, kind="stable")
    majorities = counts.reset_index().drop_duplicates("entity_id")
    return dict(zip(majorities.entity_id, majorities.cluster_id, strict=True))
