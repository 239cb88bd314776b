from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy.special import logit

from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.models.events.cross_encoder.pair_selection import select_pairs
from cdecr.models.events.cross_encoder.passages import Passages
from tests.helpers import make_config, random_generators


@pytest.fixture(scope="module")
def passages(dev_collection, encoder):
    return Passages.from_collection(dev_collection[0], encoder, make_config("passages", max_tokens=100))


def make_all_pairs(passages):
    return pd.DataFrame(combinations(range(len(passages.mention_passages)), 2), columns=PAIR_COLUMNS)


@pytest.mark.parametrize("token_budget", [0, 300, 3000, np.inf])
@settings(max_examples=10)
@given(rng=random_generators)
def test_sequences_fit_encoder_and_token_budget(passages, token_budget, rng):
    scores = make_all_pairs(passages)
    scores["logit"] = rng.normal(-4, 2, len(scores))
    selected_pairs = select_pairs(passages, scores, 0.2, token_budget)
    assert not selected_pairs.duplicated(PAIR_COLUMNS).any()

    doc_indices = passages.tokens.collection.mentions.doc_index.to_numpy()
    mention_pairs = selected_pairs[PAIR_COLUMNS].to_numpy()
    total_token_count = 0
    for rows in selected_pairs.groupby("sequence_id").indices.values():
        [(first_doc, second_doc)] = set(map(tuple, doc_indices[mention_pairs[rows]]))
        passage_indices = np.unique(passages.mention_passages[mention_pairs[rows]])
        token_count = sum(len(passages.token_indices[index]) for index in passage_indices)
        if first_doc != second_doc:
            token_count += passages.reserved_bridge_tokens
        assert token_count <= passages.max_sequence_tokens
        total_token_count += token_count
    assert total_token_count <= token_budget
    if token_budget == np.inf:
        assert scores[scores.logit >= logit(0.2)].merge(selected_pairs, "left").sequence_id.notna().all()


def test_most_uncertain_pair_is_selected_first(passages):
    scores = make_all_pairs(passages).assign(logit=-20.0)
    scores.loc[[20, 30, 100], "logit"] = 9, -2, 0
    selected_pairs = select_pairs(passages, scores, 0.05, np.inf).merge(scores[scores.logit > -20])
    assert selected_pairs.sort_values("sequence_id").logit.iloc[0] == 0
