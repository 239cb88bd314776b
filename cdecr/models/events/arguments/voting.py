"""The participants and the location of an event, by a vote of its mentions."""

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints

ROLES = ("agent", "patient", "location")
AGENT, PATIENT, LOCATION = range(len(ROLES))

MIN_LEADER_RATIO = 0.7  # an entity's weight, relative to the highest in its event and role
MIN_SUPPORT = 0.35  # an entity's weight, relative to the square root of its event's mention count


def select_arguments(votes: pd.DataFrame, event_mention_counts: Ints) -> pd.DataFrame:
    """Return the entities that enough mentions of each event vote for.

    An entity's weight is the sum of its probabilities. It has at most one role in an event, and an event has at most
    one location.

    Args:
        votes: A row for each argument of an event mention: `event_index`, `role_index`, `entity_index`, `probability`.
        event_mention_counts: The number of mentions of each event, with or without votes.

    Returns:
        `event_index`, `role_index`, `entity_index` and the vote count `mentions`, sorted by event, role and
        descending weight. The lower `entity_index` wins a tie.
    """
    # Integer weights make the sums independent of the order of `votes`.
    weighted_votes = votes.assign(weight=np.rint(votes.probability.to_numpy(float) * 1000))
    groups = weighted_votes.groupby(["event_index", "role_index", "entity_index"]).weight
    totals = groups.agg(weight="sum", mentions="size").reset_index()
    totals = totals.sort_values("weight", ascending=False, kind="stable")
    totals = totals.drop_duplicates(["event_index", "entity_index"])

    leading_weights = totals.groupby(["event_index", "role_index"]).weight.transform("max")
    min_weights = MIN_SUPPORT * 1000 * np.sqrt(event_mention_counts[totals.event_index.to_numpy(int)])
    has_support = (totals.weight >= MIN_LEADER_RATIO * leading_weights) & (totals.weight >= min_weights)
    is_further_location = (totals.role_index == LOCATION) & totals.duplicated(["event_index", "role_index"])
    selected = totals[has_support & ~is_further_location].sort_values(["event_index", "role_index"], kind="stable")
    return selected.drop(columns="weight").reset_index(drop=True)
