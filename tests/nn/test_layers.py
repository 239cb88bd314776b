import numpy as np
import pytest
import torch

from cdecr.nn.layers import Standardize, compute_grouped_logsumexp, compute_span_means


def test_standardize_zeroes_constant_dimension():
    layer = Standardize(2)
    layer.fit(torch.tensor([[0.0, 1.0], [0.0, 5.0]]))
    assert layer(torch.tensor([[7.0, 7.0]])).tolist() == [[0, 2]]


def test_span_means_accept_overlapping_spans():
    vectors = torch.tensor([[1.0], [3.0], [8.0]])
    assert compute_span_means(vectors, np.array([0, 1, 0]), np.array([3, 2, 2])).tolist() == [[4], [3], [2]]


@pytest.mark.parametrize("initial_scores", [None, [0.0, -torch.inf, 0.0, 0.0]])
def test_grouped_logsumexp_matches_torch(initial_scores):
    scores = torch.tensor([1000.0, -1.0, 999.0, 0.5, -1000.0], requires_grad=True)
    group_ids = torch.tensor([0, 2, 0, 2, 1])
    if initial_scores is None:
        groups = [scores[group_ids == group] for group in range(3)]
    else:
        initial_scores = torch.tensor(initial_scores)
        groups = [torch.cat([scores[group_ids == group], initial_scores[[group]]]) for group in range(4)]
    expected = torch.stack([group.logsumexp(0) for group in groups])
    actual = compute_grouped_logsumexp(scores, group_ids, initial_scores)
    torch.testing.assert_close(actual, expected)
    gradients = [torch.autograd.grad(output.sum(), scores) for output in (actual, expected)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)
