"""Alignment of the documents and the mentions of two results of one collection."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cdecr.algorithms.arrays import Ints


def find_row_indices(ids: pd.Series, unique_ids: pd.Series) -> Ints:
    """Return the position of each of `ids` in `unique_ids`, or -1. Unlike pandas, Arrow creates no Python strings."""
    values, value_set = (pa.array(column, pa.large_string(), from_pandas=True) for column in (ids, unique_ids))
    return pc.index_in(values, value_set, skip_nulls=True).fill_null(-1).to_numpy().astype(np.int64)


@dataclass(frozen=True)
class DocumentAlignment:
    """The documents of a result, paired one to one with those of a previous result.

    Attributes:
        previous_indices: For each row of `documents`, its row in `previous_documents`, or -1.
    """

    documents: pd.DataFrame
    previous_documents: pd.DataFrame
    previous_indices: Ints

    @classmethod
    def from_documents(cls, documents: pd.DataFrame, previous_documents: pd.DataFrame) -> DocumentAlignment:
        """Pair the documents that have the same id and text, and then the others that have the same text."""
        all_texts = pd.concat([documents.text, previous_documents.text]).astype("str").fillna("")
        text_keys, previous_text_keys = np.split(pd.factorize(all_texts)[0], [len(documents)])
        previous_indices = find_row_indices(documents.doc_id, previous_documents.doc_id)
        has_other_text = np.append(previous_text_keys, -1)[previous_indices] != text_keys
        previous_indices[has_other_text] = -1

        rows, previous_rows = _find_unpaired_rows(previous_indices, len(previous_documents))
        matches = _match_equal_keys(text_keys[rows], previous_text_keys[previous_rows])
        previous_indices[rows] = np.append(previous_rows, -1)[matches]
        return cls(documents, previous_documents, previous_indices)

    def align_mentions(self, mentions: pd.DataFrame, previous_mentions: pd.DataFrame) -> Ints:
        """Return for each row of `mentions` its row in `previous_mentions`, or -1. No row is returned twice.

        Equal spans of paired documents match. Of the others, two match if each overlaps the other most, by Jaccard
        index. Both tables need the columns `doc_id`, `start` and `end`.
        """
        if mentions.empty or previous_mentions.empty:
            return np.full(len(mentions), -1)
        doc_indices = self.previous_indices[find_row_indices(mentions.doc_id, self.documents.doc_id)]
        previous_doc_indices = find_row_indices(previous_mentions.doc_id, self.previous_documents.doc_id)

        # Each document gets its own range of offsets. Those of new documents are negative, so they match nothing.
        stride = int(max(mentions.end.max(), previous_mentions.end.max())) + 1
        spans = mentions[["start", "end"]].to_numpy(np.int64) + doc_indices[:, None] * stride
        previous_spans = previous_mentions[["start", "end"]].to_numpy(np.int64) + previous_doc_indices[:, None] * stride
        previous_indices = _match_equal_keys(_encode_spans(spans, stride), _encode_spans(previous_spans, stride))

        rows, previous_rows = _find_unpaired_rows(previous_indices, len(previous_mentions))
        matches = _match_overlapping_spans(spans[rows], previous_spans[previous_rows])
        previous_indices[rows] = np.append(previous_rows, -1)[matches]
        return previous_indices


def _encode_spans(spans: Ints, stride: int) -> Ints:
    """Return one integer for each row (start, end) of `spans`, whose lengths are below `stride`."""
    lengths = spans[:, 1] - spans[:, 0]
    return spans[:, 0] * stride + lengths


def _find_unpaired_rows(previous_indices: Ints, previous_count: int) -> tuple[Ints, Ints]:
    """Return the positions of -1 in `previous_indices`, and the numbers below `previous_count` that it lacks."""
    pair_counts = np.bincount(previous_indices[previous_indices >= 0], minlength=previous_count)
    return np.flatnonzero(previous_indices < 0), np.flatnonzero(pair_counts == 0)


def _match_equal_keys(keys: Ints, previous_keys: Ints) -> Ints:
    """Return for the k-th occurrence of each of `keys` the position of its k-th in `previous_keys`, or -1."""
    order = np.argsort(keys, kind="stable")
    previous_order = np.argsort(previous_keys, kind="stable")
    sorted_keys = keys[order]
    sorted_previous_keys = previous_keys[previous_order]
    occurrences = np.arange(len(keys)) - np.searchsorted(sorted_keys, sorted_keys)
    positions = np.searchsorted(sorted_previous_keys, sorted_keys) + occurrences
    is_matched = positions < np.searchsorted(sorted_previous_keys, sorted_keys, side="right")
    matches = np.full(len(keys), -1)
    matches[order[is_matched]] = previous_order[positions[is_matched]]
    return matches


def _match_overlapping_spans(spans: Ints, previous_spans: Ints) -> Ints:
    """Return for each row (start, end) of `spans` its mutual best match in `previous_spans`, or -1."""
    previous_order = np.argsort(previous_spans[:, 0], kind="stable")
    sorted_spans = previous_spans[previous_order]
    running_ends = np.maximum.accumulate(sorted_spans[:, 1])
    first_candidates = np.searchsorted(running_ends, spans[:, 0], side="right")
    candidate_ends = np.searchsorted(sorted_spans[:, 0], spans[:, 1])
    candidate_counts = np.maximum(candidate_ends - first_candidates, 0)

    rows = np.repeat(np.arange(len(spans)), candidate_counts)
    candidate_ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    previous_rows = previous_order[first_candidates[rows] + candidate_ranks]
    minima = np.minimum(spans[rows], previous_spans[previous_rows])
    maxima = np.maximum(spans[rows], previous_spans[previous_rows])
    jaccard_indices = (minima[:, 1] - maxima[:, 0]) / (maxima[:, 1] - minima[:, 0])

    pairs = pd.DataFrame({"row": rows, "previous_row": previous_rows, "jaccard": jaccard_indices})
    pairs = pairs[pairs.jaccard > 0].sort_values("jaccard", ascending=False, kind="stable")
    pairs = pairs[~pairs.row.duplicated() & ~pairs.previous_row.duplicated()]
    matches = np.full(len(spans), -1)
    matches[pairs.row] = pairs.previous_row
    return matches
