import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cdecr.models.discourse.parser import Boundary, Parser
from tests.helpers import random_generators


def decode_recursively(parser, batch, start, end):
    if end - start == 1:
        return []
    _, splits, scores = parser.score_splits(batch, np.array([start]), np.array([end]))
    split = splits[scores.argmax()]
    left_nodes = decode_recursively(parser, batch, start, split)
    right_nodes = decode_recursively(parser, batch, split, end)
    return [np.array([start, split, end]), *left_nodes, *right_nodes]


@settings(max_examples=30)
@given(st.lists(st.integers(1, 12), min_size=1, max_size=4), random_generators)
def test_batched_decoding_matches_recursive_decoding(edu_counts, rng):
    parser = Parser(4, 16, 0, ["NN-joint"]).eval()
    texts = [torch.from_numpy(rng.normal(size=(edu_count, 16))).float() for edu_count in edu_counts]
    boundaries = [rng.integers(len(Boundary), size=edu_count) for edu_count in edu_counts]
    expected = []
    for index, edu_count in enumerate(edu_counts):
        batch = parser.encode_edus(texts[index], [boundaries[index]])
        edu_offset = sum(edu_counts[:index])
        expected += [(node + edu_offset).tolist() for node in decode_recursively(parser, batch, 0, edu_count)]
    assert parser.decode(parser.encode_edus(torch.cat(texts), boundaries)).tolist() == expected
