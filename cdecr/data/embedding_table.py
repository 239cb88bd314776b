"""Tables with a column `embedding`, which is either in memory, as read from Parquet, or in a temporary file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import RowMatrix
from cdecr.runtime.spill import SpilledMatrix


@dataclass(frozen=True)
class SpilledTable:
    """A table whose column `embedding` is the rows of `vectors`, and whose other columns are `frame`."""

    frame: pd.DataFrame
    vectors: SpilledMatrix

    def __len__(self) -> int:
        return len(self.frame)

    def to_frame(self) -> pd.DataFrame:
        """Read the whole table into memory."""
        return self.frame.assign(embedding=pd.Series(list(self.vectors[:, :]), dtype=object))


type EmbeddingTable = pd.DataFrame | SpilledTable


def get_vectors(table: EmbeddingTable) -> RowMatrix:
    """Return the column `embedding` of `table` as [row, embedding_size]. That of a DataFrame is copied."""
    if isinstance(table, SpilledTable):
        return table.vectors
    return np.array(list(table.embedding)) if len(table) else np.zeros((0, 0), np.float16)


def to_frame(table: EmbeddingTable) -> pd.DataFrame:
    """Return `table` with all its columns in memory."""
    return table.to_frame() if isinstance(table, SpilledTable) else table


def get_frame(table: EmbeddingTable) -> pd.DataFrame:
    """Return a DataFrame with all columns of `table` except possibly `embedding`."""
    return table.frame if isinstance(table, SpilledTable) else table
