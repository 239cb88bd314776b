"""Maximum-weight bipartite matching for large sparse graphs.

SciPy's solver takes time quadratic in the node count, however few edges there are. So it gets only the edges that are
left once the dominant ones are matched, a few connected components at a time.
"""

import numpy as np
import pandas as pd
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from cdecr.algorithms.arrays import Bools, Floats, Ints, compute_offsets
from cdecr.algorithms.pair_graph import label_connected_components

MAX_REDUCTION_ROUNDS = 10
BATCH_EDGES = 500  # smaller components share one call of the solver


def find_maximum_matching(rows: Ints, columns: Ints, weights: Floats) -> Ints:
    """Return the ascending indices of the edges that share no row or column and have the maximum total weight.

    Edge `i` joins `rows[i]` and `columns[i]` with the positive `weights[i]`. No two edges join the same nodes.
    """
    is_matched = np.zeros(len(weights), bool)
    edges: Ints = np.arange(len(weights))
    for _ in range(MAX_REDUCTION_ROUNDS):
        dominant = edges[_find_dominant_edges(rows[edges], columns[edges], weights[edges])]
        if len(dominant) == 0:
            break
        is_matched[dominant] = True
        edges = edges[~np.isin(rows[edges], rows[dominant]) & ~np.isin(columns[edges], columns[dominant])]
    for batch in _batch_components(rows[edges], columns[edges]):
        batch_edges = edges[batch]
        is_matched[batch_edges] = _solve_matching(rows[batch_edges], columns[batch_edges], weights[batch_edges])
    return np.flatnonzero(is_matched)


def _find_dominant_edges(rows: Ints, columns: Ints, weights: Floats) -> Bools:
    """Return whether each edge outweighs any two edges that it could displace, and so is in every optimal matching."""
    return weights > _compute_rival_weights(rows, weights) + _compute_rival_weights(columns, weights)


def _compute_rival_weights(nodes: Ints, weights: Floats) -> Floats:
    """Return for each edge the highest weight of the other edges with its value of `nodes`, or 0 if there is none."""
    maxima = np.zeros(nodes.max(initial=0) + 1)
    np.maximum.at(maxima, nodes, weights)
    is_heaviest = weights == maxima[nodes]
    is_heaviest &= np.bincount(nodes, is_heaviest)[nodes] == 1
    other_maxima = np.zeros_like(maxima)
    np.maximum.at(other_maxima, nodes[~is_heaviest], weights[~is_heaviest])
    return np.where(is_heaviest, other_maxima[nodes], maxima[nodes])


def _batch_components(rows: Ints, columns: Ints) -> list[Ints]:
    """Partition the edge indices into batches of whole connected components, with about `BATCH_EDGES` edges each."""
    if len(rows) == 0:
        return []
    column_nodes = columns + rows.max() + 1
    component_ids = label_connected_components(int(column_nodes.max()) + 1, rows, column_nodes)[rows]
    batch_ids = compute_offsets(np.bincount(component_ids))[component_ids] // BATCH_EDGES
    return list(pd.Series(batch_ids).groupby(batch_ids).indices.values())


def _solve_matching(rows: Ints, columns: Ints, weights: Floats) -> Bools:
    """Return whether each edge is in the optimal matching that SciPy's solver finds."""
    _, rows = np.unique(rows, return_inverse=True)
    _, columns = np.unique(columns, return_inverse=True)
    # The solver matches every row and accepts no zero weights. So add 1, and give each row a dummy column.
    matrix = sparse.csr_array((1 + weights, (rows, columns)))
    graph = sparse.hstack([matrix, sparse.eye_array(matrix.shape[0])], format="csr")
    _, matched_columns = min_weight_full_bipartite_matching(graph, maximize=True)
    return matched_columns[rows] == columns
