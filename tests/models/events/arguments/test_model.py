import numpy as np
import pandas as pd
import pytest
import torch

from cdecr.config import ArgumentScorerConfig
from cdecr.data.collection import Collection
from cdecr.data.document import Document
from cdecr.errors import InputError
from cdecr.models.events.arguments.model import MAX_TOKEN_DISTANCE, ArgumentScorer, list_candidate_pairs
from cdecr.models.events.arguments.training import build_examples, train_argument_scorer
from cdecr.nn.tokenization import TokenizedCollection

CONFIG = ArgumentScorerConfig(
    source=None, min_probability=0.5, hidden_size=8, epochs=25, learning_rate=0.03, dropout=0, seed=0
)


@pytest.mark.parametrize("seed", range(5))
def test_candidate_pairs_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    sentence_offsets = np.array([0, 10, 30, 200])
    event_spans, entity_spans = (rng.integers(0, 198, (40, 1)) + rng.integers(1, 3, (40, 1)) * [0, 1] for _ in range(2))
    expected = {
        (event_index, entity_index)
        for event_index, (start, end) in enumerate(event_spans)
        for entity_index, (entity_start, entity_end) in enumerate(entity_spans)
        if np.array_equal(start >= sentence_offsets, entity_start >= sentence_offsets)
        and abs(start - entity_start) <= MAX_TOKEN_DISTANCE
        and (entity_end <= start or end <= entity_start)
    }
    assert set(zip(*list_candidate_pairs(sentence_offsets, event_spans, entity_spans), strict=True)) == expected


def test_scorer_learns_roles_and_round_trips(tmp_path):
    collection = Collection.from_documents([Document("a", "abcdefgh", [(0, 4), (4, 8)])])
    offsets = np.arange(8)  # each character is a token
    tokens = TokenizedCollection(collection, offsets, offsets, offsets + 1, np.array([0, 4, 8]))
    states = torch.eye(4).repeat(2, 1)
    labels = [
        ("a", 5, 6, 4, 5, frozenset({"agent"})),
        ("a", 5, 6, 6, 7, frozenset({"patient"})),
        ("a", 5, 6, 7, 8, frozenset({"none"})),
    ]
    train_argument_scorer(build_examples(tokens, states, labels), CONFIG).save(tmp_path / "weights.safetensors")
    scorer = ArgumentScorer.load(tmp_path / "weights.safetensors")

    spans = pd.DataFrame({"doc_index": 0, "sentence_index": offsets // 4, "start": offsets, "end": offsets + 1})
    arguments = scorer.predict_arguments(tokens, states, spans.iloc[[1]], spans.iloc[[4, 3, 2, 0]])
    assert arguments.drop(columns="probability").to_numpy().tolist() == [[0, 3, "agent"], [0, 2, "patient"]]
    assert scorer.predict_arguments(tokens, states, spans[:0], spans).empty
    assert scorer.predict_arguments(tokens, states, spans, spans[:0]).empty


def test_training_without_examples_is_rejected():
    with pytest.raises(InputError, match=r"argument_scorer\.source labels no training mention"):
        train_argument_scorer([], CONFIG)
