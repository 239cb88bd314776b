from dataclasses import replace

import pytest

from cdecr.inference.presets import PRESETS, REFERENCE_TOKEN_COST, ComputeBudget
from tests.helpers import make_document

TEXT = "It was one. It was two. It was three. It [burned. It fell] down. It was six. It was seven."


@pytest.mark.parametrize(
    ("context_sentence_count", "expected_indices"),
    [(0, [0, 3, 4]), (1, [0, 2, 3, 4, 5]), (9, range(7)), (None, range(7))],
)
def test_trim_document_keeps_first_and_context_sentences(context_sentence_count, expected_indices):
    document = make_document(TEXT)
    budget = replace(PRESETS["fast"], context_sentence_count=context_sentence_count)
    assert budget.trim_document(document).sentences == [document.sentences[index] for index in expected_indices]


@pytest.mark.parametrize(
    ("raw_token_count", "input_mention_count", "cost_ratio", "expected_budget"),
    [(1000, 10, 1, 600), (1000, 10, 3, 600), (1000, 10, 0.25, 2400), (100, 0, 0.25, 200)],
)
def test_token_budget_grows_for_cheaper_encoders(raw_token_count, input_mention_count, cost_ratio, expected_budget):
    budget = ComputeBudget(None, tokens_per_raw_token=0.1, tokens_per_input_mention=50, min_tokens=200)
    token_cost = cost_ratio * REFERENCE_TOKEN_COST
    assert budget.compute_token_budget(raw_token_count, input_mention_count, token_cost) == expected_budget
