from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from torch import Tensor

from cdecr.data.collection import Collection
from cdecr.io.corpora.tables import build_gold_tree_table, sort_like_collection
from cdecr.io.corpora.treebank import read_tree_corpus
from cdecr.models.discourse.segmenter import find_gold_start_tokens
from cdecr.nn.hidden_states import compute_hidden_states
from cdecr.nn.tokenization import TokenizedCollection
from tests.helpers import FIXTURE


class EncodedTreebank(NamedTuple):
    collection: Collection
    gold_trees: pd.DataFrame
    tokens: TokenizedCollection
    hidden_states: Tensor
    start_tokens: np.ndarray


@pytest.fixture(scope="session")
def treebank(make_tiny_encoder):
    """The training split of the fixture's treebank, encoded with the tiny encoder."""
    documents = read_tree_corpus(FIXTURE / "trees")["train"]
    collection = Collection.from_documents(documents)
    gold_trees = build_gold_tree_table(sort_like_collection(documents, collection))
    encoder = make_tiny_encoder()
    tokens = TokenizedCollection.from_collection(collection, encoder)
    [hidden_states] = compute_hidden_states(encoder, tokens, collection.sentences.doc_index.to_numpy(), [(0, 0.5)])
    return EncodedTreebank(collection, gold_trees, tokens, hidden_states, find_gold_start_tokens(tokens, gold_trees))
