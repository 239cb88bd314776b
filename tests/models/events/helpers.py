"""Representations and pair features of a collection, from random embeddings."""

import numpy as np
import pandas as pd

from cdecr.data import schemas
from cdecr.models.events.candidates.pair_features import extract_pair_features
from cdecr.models.events.candidates.representations import EmbeddingScaler, MentionRepresentations
from cdecr.models.subtopics import DocumentTfidf
from tests.helpers import make_config


def make_embeddings(row_count, size, seed=0):
    embeddings = np.random.default_rng(seed).normal(size=(row_count, size)).astype(np.float16)
    return pd.DataFrame({"embedding": list(embeddings)})


def make_trigger_embeddings(collection):
    return make_embeddings(len(collection.mentions), 8)


def make_representations(collection, topic_ids=0):
    subtopics = pd.DataFrame({"doc_index": collection.documents.index, "topic": topic_ids, "subtopic": topic_ids})
    trigger_embeddings = make_trigger_embeddings(collection)
    sentence_embeddings = make_embeddings(len(collection.sentences), 4, seed=1)
    scaler = EmbeddingScaler.from_embeddings(trigger_embeddings, sentence_embeddings)
    return MentionRepresentations.from_collection(
        collection,
        DocumentTfidf.from_collection(collection),
        subtopics,
        trigger_embeddings,
        sentence_embeddings,
        scaler,
    )


def extract_all_pair_features(collection, mention_embeddings=None):
    """Return the table `pair_features` for every pair of mentions of `collection`."""
    if mention_embeddings is None:
        mention_embeddings = schemas.MENTION_EMBEDDINGS.build_frame()
    config = make_config(
        "candidates", neighbor_count=len(collection.mentions), min_retrieval_score=-np.inf, min_logit=-np.inf
    )
    return extract_pair_features(collection, make_representations(collection), mention_embeddings, config)
