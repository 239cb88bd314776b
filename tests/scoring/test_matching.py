import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from cdecr.scoring import matching
from cdecr.scoring.matching import find_maximum_matching


@pytest.mark.parametrize("density", [0, 0.02, 0.05, 0.3])
@pytest.mark.parametrize("weight_count", [1, 3, 1000])
def test_matching_equals_dense_solver(density, weight_count, monkeypatch):
    monkeypatch.setattr(matching, "BATCH_EDGES", 8)
    rng = np.random.default_rng(0)
    for _ in range(5):
        matrix = rng.integers(1, weight_count + 1, (40, 50)) / weight_count * (rng.random((40, 50)) < density)
        rows, columns = np.nonzero(matrix)
        weights = matrix[rows, columns]

        edges = find_maximum_matching(rows, columns, weights)

        assert len(set(rows[edges])) == len(set(columns[edges])) == len(edges)
        assert weights[edges].sum() == pytest.approx(matrix[linear_sum_assignment(matrix, maximize=True)].sum())
