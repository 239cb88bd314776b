"""Inputs for the tests of the entity model."""

import numpy as np

from cdecr.config import EntityClusteringParams
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.labels import build_label_table
from cdecr.io.corpora.conll2012 import read_conll_corpus
from cdecr.models.entities.features.candidates import select_antecedent_candidates
from cdecr.models.entities.features.mention_types import tag_mention_types
from cdecr.models.entities.features.token_encoding import encode_tokens
from cdecr.models.entities.ranker.dataset import build_examples
from tests.helpers import FIXTURE, make_config, make_document

SMALL_RANKER = {
    "projection_size": 16,
    "lstm_hidden_size": 8,
    "hidden_size": 32,
    "ensemble_size": 1,
    "dropout": 0,
    "learning_rate": 0.01,
    "epochs": 1,
}


def make_clustering_params(method="cluster-ranking", singletons=True, threshold=0):
    return EntityClusteringParams(method=method, threshold=threshold, singletons=singletons)


def extract_features(marked_text, encoder, speakers=None):
    """Return the tables `mention_features` and `antecedent_candidates` of one document. The pairs index the latter."""
    collection = Collection.from_documents([make_document(marked_text)])
    token_embeddings, _ = encode_tokens(collection, encoder, make_config("token_embeddings"))
    mention_features, pairs = _select_candidates(collection, token_embeddings, speakers)
    return mention_features, pairs.set_index(schemas.PAIR_COLUMNS)


def build_dev_dataset(encoder):
    """Return the examples and gold labels of two dev documents. Sentence distances replace the LCA distances."""
    documents = read_conll_corpus(FIXTURE / "entities")["dev"][:2]
    collection = Collection.from_documents(documents)
    token_embeddings, attention = encode_tokens(collection, encoder, make_config("token_embeddings"))
    mention_features, pairs = _select_candidates(collection, token_embeddings)
    mentions = mention_features.join(tag_mention_types(collection, None))
    pairs = pairs.assign(**dict.fromkeys(schemas.LCA_DISTANCE_COLUMNS, pairs.sentence_distance))
    examples = build_examples(collection, token_embeddings, attention, mentions, pairs)
    return list(examples.values()), collection.get_cluster_ids(build_label_table(documents))


def _select_candidates(collection, token_embeddings, speakers=None):
    speakers = np.full(len(collection.sentences), -1) if speakers is None else np.array(speakers)
    return select_antecedent_candidates(collection, token_embeddings, speakers, make_config("antecedents"))


def make_parsed_collection():
    """Return a collection of one document, and its table of trees. The tree over four EDUs is (((0 1) 2) 3)."""
    document = make_document(
        "[Ann Roe] sold [the mill] because [she] hated [it]. [The place] was cold. [Roe] left [the place]."
    )
    edu_starts = [document.text.index(prefix) for prefix in ("Ann", "because", "The place", "Roe left")]
    trees = schemas.DOCUMENT_TREES.build_frame([("doc", edu_starts, [3, 2, 1], ["NN-joint"] * 3)])
    return Collection.from_documents([document]), trees
