"""The table `conflicts`: the candidate pairs that a rule excludes, regardless of their scores."""

import numpy as np
import pandas as pd

from cdecr.algorithms.pair_graph import find_pair_rows
from cdecr.config import ConflictsConfig
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.models.events.conflicts.detection import find_conflicts


def build_conflict_table(collection: Collection, pairs: pd.DataFrame, config: ConflictsConfig) -> pd.DataFrame:
    """Return the rows of `pairs` that have a conflict, with its first `kind`. Empty unless `config.enabled`."""
    if pairs.empty or not config.enabled:
        return schemas.CONFLICTS.build_frame()
    first = pairs.first_mention_index.to_numpy(np.int32)
    second = pairs.second_mention_index.to_numpy(np.int32)
    flags = find_conflicts(collection, first, second)
    has_conflict = flags.any(axis=1).to_numpy()
    kinds = flags.columns[flags.to_numpy()[has_conflict].argmax(1)]
    return schemas.CONFLICTS.conform_frame(pairs.loc[has_conflict, schemas.PAIR_COLUMNS].assign(kind=kinds))


def drop_conflicting_pairs(pairs: pd.DataFrame, conflicts: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `pairs` that are not in the table `conflicts`."""
    return pairs[find_pair_rows(pairs, conflicts) < 0]
