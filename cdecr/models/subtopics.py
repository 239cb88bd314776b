"""Clustering documents that may report the same events, without a given number of clusters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from cdecr.algorithms.agglomerative import compute_average_linkage, cut_dendrogram
from cdecr.algorithms.arrays import Floats, Ints
from cdecr.algorithms.cosine_similarity import compute_cosine_matrix, smooth_cosine_matrix
from cdecr.algorithms.lexical import extract_lemmas_and_bigrams, extract_names
from cdecr.algorithms.sparse_knn import find_neighbor_pairs
from cdecr.algorithms.tfidf import compute_tfidf
from cdecr.config import SubtopicsConfig
from cdecr.data.collection import Collection

MIN_DATE_WEIGHT = 0.4  # the factor on the similarity of two documents whose dates are far apart
SMOOTHING_ITERATIONS = 3


def get_full_texts(collection: Collection) -> list[str]:
    """Return the title and the text of each document in `collection`, joined by a newline."""
    return (collection.documents.title.fillna("") + "\n" + collection.documents.text).tolist()


@dataclass(frozen=True)
class DocumentTfidf:
    """TF-IDF matrices of the shape [document, term]."""

    words: sparse.csr_array  # lemmas and their bigrams
    names: sparse.csr_array

    @classmethod
    def from_collection(cls, collection: Collection) -> DocumentTfidf:
        """Compute both matrices from the titles and texts of `collection`."""
        texts = get_full_texts(collection)
        return cls(compute_tfidf(map(extract_lemmas_and_bigrams, texts)), compute_tfidf(map(extract_names, texts)))

    @cached_property
    def combined(self) -> sparse.csr_array:
        """Both matrices, scaled so that the dot product of two rows is the mean of their two cosine similarities."""
        return sparse.hstack([self.words, self.names], format="csr") / 2**0.5


def compute_day_distances(collection: Collection, first_doc_indices: Ints, second_doc_indices: Ints) -> Floats:
    """Return the days between the dates of `first_doc_indices` and `second_doc_indices`, or NaN if one is missing."""
    days = np.array([np.nan if pd.isna(date) else date.toordinal() for date in collection.documents.date])
    return np.abs(days[first_doc_indices] - days[second_doc_indices])


def cluster_subtopics(collection: Collection, document_tfidf: DocumentTfidf, config: SubtopicsConfig) -> pd.DataFrame:
    """Return the `SUBTOPICS` table of `collection`: similar documents form a topic, which is split into subtopics."""
    topic_ids = cluster_topics(collection, document_tfidf, config)
    ids_within_topic = np.zeros_like(topic_ids)
    for doc_indices in pd.Series(topic_ids).groupby(topic_ids).indices.values():
        if len(doc_indices) > 1 and config.split_threshold:
            similarities = compute_cosine_matrix(document_tfidf.words[doc_indices])
            ids_within_topic[doc_indices] = _split_topic(similarities, config.split_threshold)
    document_count = len(topic_ids)
    subtopic_ids = pd.factorize(topic_ids * document_count + ids_within_topic)[0]
    return pd.DataFrame({"doc_index": range(document_count), "topic": topic_ids, "subtopic": subtopic_ids})


def cluster_topics(collection: Collection, document_tfidf: DocumentTfidf, config: SubtopicsConfig) -> Ints:
    """Return the topic id of each document: average linkage over nearest neighbors, cut at `config.threshold`."""
    document_count = len(collection.documents)
    first_docs, second_docs, similarities = find_neighbor_pairs(document_tfidf.combined, config.max_documents)
    day_distances = compute_day_distances(collection, first_docs, second_docs)
    decay = 0.5 ** np.nan_to_num(day_distances / config.half_life_days)
    date_weights = MIN_DATE_WEIGHT + (1 - MIN_DATE_WEIGHT) * decay
    merges = compute_average_linkage(document_count, first_docs, second_docs, similarities * date_weights)
    return cut_dendrogram(document_count, merges, config.threshold, config.max_documents)


def _split_topic(similarities: Floats, threshold: float) -> Ints:
    """Cluster the documents of one topic by their `similarities`, [document, document].

    Most of a document's nearest neighbors are in its subtopic, so smoothing raises the similarity within subtopics.
    """
    for _ in range(SMOOTHING_ITERATIONS):
        similarities = smooth_cosine_matrix(similarities, similarities)
    document_count = len(similarities)
    first_docs, second_docs = np.triu_indices(document_count, 1)
    merges = compute_average_linkage(document_count, first_docs, second_docs, similarities[first_docs, second_docs])
    return cut_dendrogram(document_count, merges, threshold)
