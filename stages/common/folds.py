"""The folds of a corpus of entities."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Bools, Ints
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.scoring.coreference import ABSENT
from stages.common.context import ENTITY_SPLIT, StageContext


@dataclass(frozen=True)
class Fold:
    index: int
    context: StageContext
    collection: Collection
    assignments: pd.DataFrame  # its rows of the table `folds`

    def get_doc_indices(self, *splits: str) -> list[int]:
        """Return the documents that this fold assigns to any of `splits`."""
        return self.assignments.doc_index[self.assignments.fold_split.isin(splits)].tolist()

    def get_mention_mask(self, split: str) -> Bools:
        """Return for each mention of the collection whether it is in `split`."""
        return self.collection.mentions.doc_index.isin(self.get_doc_indices(split)).to_numpy()

    def read_gold_clusters(self, split: str) -> Ints:
        """Return the gold cluster of each mention of the collection, or `ABSENT` outside `split`."""
        clusters = self.collection.get_cluster_ids(self.context.read_table(schemas.LABELS, split))
        return np.where(self.get_mention_mask(split), clusters, ABSENT)


def read_folds(context: StageContext) -> list[Fold]:
    """Return the folds of the corpus of `context`."""
    collection = context.read_input_collection(ENTITY_SPLIT)
    folds = context.read_table(schemas.FOLDS, ENTITY_SPLIT)
    return [Fold(int(index), context, collection, assignments) for index, assignments in folds.groupby("fold")]
