from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdecr.models.bridges.search import search_bridges
from tests.helpers import random_generators


@pytest.mark.parametrize("sentence_count", [1, 2, 3, 4])
@given(st.integers(1, 3), st.integers(0, 3), st.sampled_from([0, 0.5]), random_generators)
def test_search_matches_brute_force(sentence_count, document_count, extra_count, exclusion_probability, rng):
    candidate_count = sentence_count + extra_count
    start_scores = rng.random((document_count, candidate_count))
    transition_scores = rng.random((candidate_count, candidate_count))
    end_scores = rng.random((candidate_count, document_count))
    # Sentence 0 is the best at every position, so a search without the distinctness constraint would repeat it.
    start_scores[:, 0] += 2
    transition_scores[0] += 2
    transition_scores[:, 0] += 2
    end_scores[0] += 2
    for matrix in (start_scores, transition_scores, end_scores):
        matrix[rng.random(matrix.shape) < exclusion_probability] = -np.inf

    def score_bridge(first_doc, bridge, second_doc):
        transition_sum = sum(transition_scores[transition] for transition in pairwise(bridge))
        return start_scores[first_doc, bridge[0]] + transition_sum + end_scores[bridge[-1], second_doc]

    scores, bridges = search_bridges(start_scores, transition_scores, end_scores, sentence_count)

    for first_doc, second_doc in np.ndindex(document_count, document_count):
        expected_score, expected_bridge = max(
            (score_bridge(first_doc, bridge, second_doc), bridge)
            for bridge in permutations(range(candidate_count), sentence_count)
        )
        assert scores[first_doc, second_doc] == pytest.approx(expected_score)
        if np.isfinite(expected_score):
            assert tuple(bridges[first_doc, second_doc]) == expected_bridge
