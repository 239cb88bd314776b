"""Selecting the few stored articles that new ones are compared with."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
lazy from scipy.special import expit

from cdecr.algorithms.arrays import Floats, Ints
from cdecr.algorithms.cosine_similarity import compute_squared_norms
from cdecr.algorithms.dense_knn import find_nearest_neighbors
from cdecr.data.article import Article
from cdecr.data.collection import Collection
from cdecr.data.embedding_table import EmbeddingTable, get_vectors
from cdecr.inference.scored_collection import Scores
from cdecr.models.events.mention_encoder.embedding_scores import compute_pair_logits
from cdecr.models.subtopics import DocumentTfidf

MIN_CONTEXT_DOCUMENTS = 30
CONTEXT_DOCUMENTS_PER_ARTICLE = 3
NEIGHBOR_COUNT = 16
REDUNDANCY_DISCOUNT = 0.6  # the share of a mention's weight that a selected document with a sure match removes
EVIDENCE_PER_SENTENCE = 3  # the content filter needs three articles to call a sentence boilerplate
MIN_SENTENCE_CHARACTERS = 25

_SENTENCE_END = re.compile(r"[.!?\n]\s*")


def select_context_documents(stored: Scores, added: Collection, added_embeddings: EmbeddingTable) -> Ints:
    """Return the ascending indices of the documents of `stored` that best cover the events of `added`.

    The selection is greedy, and a mention counts less for each selected document that matches it. So one large event
    does not displace the others. A model without a mention encoder matches whole documents by TF-IDF.
    """
    document_count = len(stored.collection.documents)
    max_count = max(MIN_CONTEXT_DOCUMENTS, CONTEXT_DOCUMENTS_PER_ARTICLE * len(added.documents))
    if document_count <= max_count:
        return np.arange(document_count)
    if len(stored.mention_embeddings) and len(added_embeddings):
        matches = _match_mentions(stored, added_embeddings)
    else:
        matches = _match_documents(stored.collection, added)

    weights = np.ones(matches.shape[1])
    is_selected = np.zeros(document_count, bool)
    for _ in range(max_count):
        doc_index = np.where(is_selected, -1, matches @ weights).argmax()
        is_selected[doc_index] = True
        row = slice(matches.indptr[doc_index], matches.indptr[doc_index + 1])
        weights[matches.indices[row]] *= 1 - REDUNDANCY_DISCOUNT * matches.data[row]
    return np.flatnonzero(is_selected)


def find_footer_evidence(stored_articles: Sequence[Article], articles: Sequence[Article]) -> list[Article]:
    """Return a few of the latest `stored_articles` for each sentence that they share with `articles`."""
    sentences = {*_split_roughly(article.text) for article in articles}
    evidence_counts: Counter[str] = Counter()
    evidence = []
    for article in reversed(stored_articles):
        shared_sentences = sentences & _split_roughly(article.text)
        if any(evidence_counts[sentence] < EVIDENCE_PER_SENTENCE for sentence in shared_sentences):
            evidence_counts.update(shared_sentences)
            evidence.append(article)
    return evidence


def _split_roughly(text: str) -> set[str]:
    return {sentence for sentence in _SENTENCE_END.split(text) if len(sentence) >= MIN_SENTENCE_CHARACTERS}


def _match_mentions(stored: Scores, added_embeddings: EmbeddingTable) -> sparse.csr_array:
    """Return [stored document, added mention]: the highest probability among the mention's nearest neighbors."""
    _, queries = _select_specific_mentions(added_embeddings)
    mention_indices, vectors = _select_specific_mentions(stored.mention_embeddings)
    neighbors, products = find_nearest_neighbors(queries, vectors, NEIGHBOR_COUNT)
    doc_indices = stored.collection.mentions.doc_index.to_numpy()[mention_indices[neighbors.ravel()]]
    query_indices = np.arange(len(queries)).repeat(neighbors.shape[1])
    probabilities = pd.Series(expit(compute_pair_logits(products.ravel())))
    maxima = probabilities.groupby([doc_indices, query_indices]).max()
    coordinates = (maxima.index.get_level_values(0), maxima.index.get_level_values(1))
    return sparse.csr_array((maxima.to_numpy(), coordinates), shape=(len(stored.collection.documents), len(queries)))


def _select_specific_mentions(embeddings: EmbeddingTable) -> tuple[Ints, Floats]:
    """Return the indices and the vectors of the longer half of `embeddings`. The others are in few likely pairs."""
    vectors = get_vectors(embeddings)
    squared_norms = compute_squared_norms(vectors)
    indices = np.flatnonzero(squared_norms >= np.median(squared_norms))
    return indices, vectors[indices, :]


def _match_documents(stored: Collection, added: Collection) -> sparse.csr_array:
    """Return [stored document, added document]: their cosine similarity."""
    documents = pd.concat([stored.documents, added.documents], ignore_index=True)
    tfidf = DocumentTfidf.from_collection(Collection(documents, stored.sentences, stored.mentions)).combined
    return sparse.csr_array(tfidf[: len(stored.documents)] @ tfidf[len(stored.documents) :].T)
