import numpy as np
import torch

from cdecr.models.discourse.segmenter import Segmenter, train_segmenter
from tests.helpers import make_config


def test_segmenter_fits_training_set(treebank, tmp_path):
    config = make_config("segmenter", epochs=70, hidden_size=64, learning_rate=0.01, dropout=0)
    path = tmp_path / "segmenter.safetensors"
    train_segmenter(treebank.tokens, treebank.hidden_states, treebank.start_tokens, config).save(path)
    edus = Segmenter.load(path).segment_edus(treebank.tokens, treebank.hidden_states)
    assert edus.groupby("doc_index").start.agg(list).tolist() == list(map(list, treebank.gold_trees.starts))


def test_segmenter_ignores_adjacent_sentences():
    segmenter = Segmenter(4, 8, 0)
    hidden_states = torch.randn(9, 4)
    expected = segmenter(hidden_states[2:6], np.array([4]))
    torch.testing.assert_close(segmenter(hidden_states, np.array([2, 4, 3]))[2:6], expected)
