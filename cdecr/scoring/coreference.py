"""MUC, B-cubed, CEAF-e (Pradhan et al. 2014), LEA (Moosavi and Strube 2016) and pairwise F1.

A key and a response are two arrays over the same mentions. Each holds a mention's non-negative cluster id, or `ABSENT`
where that side lacks the mention.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cdecr.algorithms.arrays import Floats, Ints
from cdecr.scoring.matching import find_maximum_matching

ABSENT = -1


@dataclass(frozen=True)
class Score:
    """The precision and the recall of one metric, from 0 to 1."""

    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return _compute_ratio(2 * self.precision * self.recall, self.precision + self.recall)

    def to_percentages(self) -> dict[str, float]:
        """Return `precision`, `recall` and `f1` in percent, rounded to four decimals."""
        return {name: round(100 * getattr(self, name), 4) for name in ("precision", "recall", "f1")}


@dataclass(frozen=True)
class Scores:
    """The standard coreference metrics of one response."""

    muc: Score
    b3: Score
    ceafe: Score
    lea: Score

    @property
    def conll(self) -> float:
        """The mean F1 of MUC, B-cubed and CEAF-e."""
        return (self.muc.f1 + self.b3.f1 + self.ceafe.f1) / 3

    def to_percentages(self) -> dict[str, object]:
        """Return the `Score.to_percentages` of each metric by name, and `conll` in percent."""
        metrics = {name: score.to_percentages() for name, score in vars(self).items()}
        return metrics | {"conll": round(100 * self.conll, 4)}

    def format_table(self) -> str:
        """Return the metrics in percent as an aligned text table."""
        lines = [f"{'':8}{'Precision':>10}{'Recall':>8}{'F1':>8}"]
        for name, score in zip(("MUC", "B3", "CEAF-e", "LEA"), vars(self).values(), strict=True):
            lines.append(f"{name:8}{100 * score.precision:10.2f}{100 * score.recall:8.2f}{100 * score.f1:8.2f}")
        lines.append(f"{'CoNLL':8}{100 * self.conll:26.2f}")
        return "\n".join(lines)


@dataclass(frozen=True)
class _ContingencyTable:
    """The nonzero overlaps of two clusterings: cluster `rows[i]` shares `counts[i]` mentions with `columns[i]`.

    The rows are the key's clusters. A metric's precision is its recall on the transposed table.
    """

    rows: Ints
    columns: Ints
    counts: Ints
    row_sizes: Ints
    column_sizes: Ints

    @classmethod
    def from_clusters(cls, key: Ints, response: Ints, singletons: bool = True) -> _ContingencyTable:
        key, key_sizes = _normalize_cluster_ids(key, singletons)
        response, response_sizes = _normalize_cluster_ids(response, singletons)
        is_shared = (key != ABSENT) & (response != ABSENT)
        cells, counts = np.unique(np.stack([key, response])[:, is_shared], axis=1, return_counts=True)
        return cls(cells[0], cells[1], counts, key_sizes, response_sizes)

    def to_transposed(self) -> _ContingencyTable:
        return _ContingencyTable(self.columns, self.rows, self.counts, self.column_sizes, self.row_sizes)


def score_clusters(key: Ints, response: Ints, *, singletons: bool = True) -> Scores:
    """Score `response` against `key`. If `singletons` is false, each side loses its one-mention clusters."""
    table = _ContingencyTable.from_clusters(key, response, singletons)

    def score_metric(compute_recall: Callable[[_ContingencyTable], float]) -> Score:
        return Score(precision=compute_recall(table.to_transposed()), recall=compute_recall(table))

    return Scores(
        muc=score_metric(_compute_muc_recall),
        b3=score_metric(_compute_b3_recall),
        ceafe=_score_ceafe(table),
        lea=score_metric(_compute_lea_recall),
    )


def score_cross_document_pairs(key: Ints, response: Ints, doc_indices: Ints) -> Score:
    """Score the links between mentions with different `doc_indices`. `key` and `response` must have every mention."""

    def count_links(*columns: Ints) -> float:
        _, sizes = np.unique(np.stack(columns), axis=1, return_counts=True)
        return float(_count_pairs(sizes).sum())

    def count_cross_document_links(*clusterings: Ints) -> float:
        return count_links(*clusterings) - count_links(*clusterings, doc_indices)

    correct_count = count_cross_document_links(key, response)
    return Score(
        precision=_compute_ratio(correct_count, count_cross_document_links(response)),
        recall=_compute_ratio(correct_count, count_cross_document_links(key)),
    )


def match_response_clusters(key: Ints, response: Ints) -> Ints:
    """Return for each mention the cluster of `response` that CEAF-e aligns with its cluster in `key`, or `ABSENT`."""
    key_clusters, rows = np.unique(key, return_inverse=True)
    table = _ContingencyTable.from_clusters(key, response)
    cells, _ = _align_clusters(table)
    matched_clusters = np.full(len(key_clusters), ABSENT)
    matched_clusters[table.rows[cells]] = np.unique(response)[table.columns[cells]]
    return matched_clusters[rows]


def _normalize_cluster_ids(cluster_ids: Ints, singletons: bool) -> tuple[Ints, Ints]:
    """Return `cluster_ids` renumbered from 0 without gaps, and the size of each cluster."""
    clusters, inverse, sizes = np.unique(cluster_ids, return_inverse=True, return_counts=True)
    keep_mask = (clusters != ABSENT) & (singletons | (sizes > 1))
    new_ids = np.where(keep_mask, keep_mask.cumsum() - 1, ABSENT)
    return new_ids[inverse], sizes[keep_mask]


def _compute_muc_recall(table: _ContingencyTable) -> float:
    return _compute_ratio((table.counts - 1).sum(), (table.row_sizes - 1).sum())


def _compute_b3_recall(table: _ContingencyTable) -> float:
    return _compute_ratio((table.counts**2 / table.row_sizes[table.rows]).sum(), table.row_sizes.sum())


def _compute_lea_recall(table: _ContingencyTable) -> float:
    sizes = table.row_sizes[table.rows]
    # A singleton has one link, to itself, which only a singleton of the other side resolves.
    resolved_fractions = np.where(
        sizes == 1,
        table.column_sizes[table.columns] == 1,
        _count_pairs(table.counts) / _count_pairs(sizes).clip(1),
    )
    return _compute_ratio((sizes * resolved_fractions).sum(), table.row_sizes.sum())


def _score_ceafe(table: _ContingencyTable) -> Score:
    total_similarity = _align_clusters(table)[1]
    return Score(
        precision=_compute_ratio(total_similarity, len(table.column_sizes)),
        recall=_compute_ratio(total_similarity, len(table.row_sizes)),
    )


def _align_clusters(table: _ContingencyTable) -> tuple[Ints, float]:
    """Return the indices of the cells of `table` in CEAF-e's optimal alignment, and their total similarity."""
    similarities = 2 * table.counts / (table.row_sizes[table.rows] + table.column_sizes[table.columns])
    cells = find_maximum_matching(table.rows, table.columns, similarities)
    return cells, similarities[cells].sum()


def _count_pairs(sizes: Ints) -> Floats:
    return sizes * (sizes - 1) / 2


def _compute_ratio(numerator: float | np.number, denominator: float | np.number) -> float:
    return float(numerator / denominator) if denominator else 0.0
