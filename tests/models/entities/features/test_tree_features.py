import pandas as pd

from cdecr.data import schemas
from cdecr.models.entities.features.tree_features import extract_lca_features
from tests.models.entities.helpers import make_parsed_collection


def test_lca_features_match_literal_values():
    """The EDUs have 5, 4, 4 and 4 words, and the first two form one sentence."""
    collection, trees = make_parsed_collection()
    expected = [[0, 1, 0, 1, 5], [0, 2, 1, 1, 9], [3, 4, 1, 2, 13], [0, 5, 1, 3, 17]]
    pairs = pd.DataFrame([row[:2] for row in expected], columns=schemas.PAIR_COLUMNS)
    assert extract_lca_features(collection, trees, pairs).to_numpy().tolist() == expected
    assert extract_lca_features(collection, trees[:0], pairs).empty


def test_edu_may_span_sentences():
    collection, trees = make_parsed_collection()
    two_edu_trees = schemas.DOCUMENT_TREES.build_frame([("doc", trees.starts[0][::2], [1], ["NN-joint"])])
    pairs = pd.DataFrame([[4, 5]], columns=schemas.PAIR_COLUMNS)
    assert extract_lca_features(collection, two_edu_trees, pairs).iloc[0].tolist() == [4, 5, 0, 2, 8]
