import numpy as np
import torch

from cdecr.nn.attention import build_looped_attention, build_padded_attention

LENGTHS = np.array([5, 5, 1, 9, 3])


def compute_expected_contexts(*projections):
    contexts = []
    for query, key, value in zip(*(projection.split(LENGTHS.tolist()) for projection in projections), strict=True):
        weights = (torch.einsum("qhd,khd->hqk", query, key) / query.shape[-1] ** 0.5).softmax(-1)
        contexts.append(torch.einsum("hqk,khd->qhd", weights, value))
    return torch.cat(contexts)


def test_contexts_and_gradients_match_brute_force():
    projections = [torch.randn(LENGTHS.sum(), 2, 4, requires_grad=True) for _ in range(3)]
    expected = compute_expected_contexts(*projections)
    expected_gradients = torch.autograd.grad(expected.square().sum(), projections)
    for attention in (build_looped_attention(LENGTHS), build_padded_attention(LENGTHS, torch.device("cpu"))):
        contexts = attention(*projections)
        torch.testing.assert_close(contexts, expected)
        torch.testing.assert_close(torch.autograd.grad(contexts.square().sum(), projections), expected_gradients)
