"""The candidate pairs of entity chains within a topic, and their features. To add one, yield its name and values."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from cdecr.algorithms import lexical
from cdecr.algorithms.arrays import Floats, Ints, RowMatrix, iterate_slices, normalize_rows
from cdecr.algorithms.cosine_similarity import (
    add_neighbors,
    build_neighbor_graph,
    compute_cosine_matrix,
    compute_paired_dot,
    smooth_cosine_matrix,
)
from cdecr.algorithms.dense_knn import find_nearest_neighbors
from cdecr.algorithms.pair_graph import PairGraph, factorize_pairs
from cdecr.algorithms.tfidf import compute_tfidf
from cdecr.data.collection import Collection
from cdecr.models.entities.features.surface_form import SurfaceForm
from cdecr.models.entities.linking.chain_table import describe_mentions, select_representatives
from cdecr.models.entities.linking.names import are_compatible
from cdecr.models.entities.mention_spans import ENTITY_TYPES, find_phrase_start
from cdecr.models.events.candidates.similarity_features import Features, compute_min_and_max
from cdecr.models.subtopics import DocumentTfidf
from cdecr.nn.layers import Standardize
from cdecr.runtime.progress import track_progress

NEIGHBOR_COUNT = 24
CONTEXT_CHARACTERS = 35  # on each side of a mention
MAX_CHAIN_MENTIONS = 4  # the features read only the first ones, since the training documents are short


@dataclass(frozen=True)
class TopicChains:
    """The chains of one topic, except those of pronouns alone.

    Attributes:
        chains: The representative of each chain, with its row of `entity_mentions` as the index.
        mentions: The mentions that the features read.
        membership: [chain, mention], 1 where a chain has one of `mentions`.
    """

    chains: pd.DataFrame
    mentions: pd.DataFrame
    membership: sparse.csr_array

    def compute_vectors(self, *views: Iterable[list[str]]) -> list[sparse.csr_array]:
        """Return unit TF-IDF vectors, [chain, term], with shared terms. Each of `views` has a list for each mention."""
        mention_vectors = compute_tfidf(itertools.chain(*views))
        matrices = []
        for rows in iterate_slices(mention_vectors.shape[0], len(self.mentions)):
            sums = self.membership @ mention_vectors[rows]
            norms = np.sqrt((sums * sums).sum(1)).clip(1e-9)
            matrices.append(sparse.csr_array(sums / norms[:, None]))
        return matrices


def iterate_entity_pair_features(
    collection: Collection,
    entity_mentions: pd.DataFrame,
    embeddings: RowMatrix,
    document_tfidf: DocumentTfidf,
    subtopics: pd.DataFrame,
    standardize: Standardize,
) -> Iterator[pd.DataFrame]:
    """Yield the table `pair_features` of each topic. A pair is two rows of `entity_mentions` that represent chains.

    Args:
        embeddings: [entity mention, 2 * hidden_size], a shallow and a deep embedding.
        standardize: Has the training statistics of `embeddings`.
    """
    mentions = entity_mentions.join(describe_mentions(entity_mentions))
    mentions["is_representative"] = mentions.index.isin(select_representatives(mentions))
    mentions = mentions[~mentions.is_pronoun].join(subtopics.set_index("doc_index"), on="doc_index")
    mentions = mentions[mentions.is_representative | (mentions.groupby("chain_id").cumcount() < MAX_CHAIN_MENTIONS)]
    for _, topic_mentions in track_progress(mentions.groupby("topic"), "Linking entities"):
        if topic_mentions.doc_index.nunique() < 2:
            continue
        chains = topic_mentions[topic_mentions.is_representative]
        chain_rows = pd.Index(chains.chain_id).get_indexer(topic_mentions.chain_id)
        membership = sparse.csr_array((np.ones(len(chain_rows), np.float32), (chain_rows, np.arange(len(chain_rows)))))
        topic = TopicChains(chains, topic_mentions, membership)
        vectors = standardize(torch.from_numpy(embeddings[topic_mentions.index.to_numpy(), :])).numpy()
        shallow, deep = (normalize_rows(membership @ half) for half in np.hsplit(vectors, 2))
        first, second = _retrieve_pairs(normalize_rows(shallow + deep), chains.doc_index.to_numpy())
        if len(first):
            columns = {"first_mention_index": chains.index[first], "second_mention_index": chains.index[second]}
            features = [
                *_compute_similarities(topic, shallow, deep, collection, first, second),
                *_compute_name_features(chains, first, second),
                *_compute_document_features(chains, document_tfidf, first, second),
            ]
            yield pd.DataFrame(columns | {name: values.astype(np.float32) for name, values in features})


def _retrieve_pairs(vectors: Floats, doc_indices: Ints) -> tuple[Ints, Ints]:
    """Return the sorted pairs of rows of `vectors` that are near neighbors and have different `doc_indices`."""
    neighbors, _ = find_nearest_neighbors(vectors, vectors, NEIGHBOR_COUNT)
    sources = np.arange(len(vectors)).repeat(neighbors.shape[1])
    targets = neighbors.ravel()
    first, second, _ = factorize_pairs(np.minimum(sources, targets), np.maximum(sources, targets))
    is_cross_document = doc_indices[first] != doc_indices[second]
    return first[is_cross_document], second[is_cross_document]


def _compute_similarities(
    topic: TopicChains, shallow: Floats, deep: Floats, collection: Collection, first: Ints, second: Ints
) -> Features:
    mentions = topic.mentions
    texts = mentions.text.tolist()
    left_contexts = []
    right_contexts = []
    sentences = [collection.sentence_texts[index] for index in mentions.sentence_index]
    sentence_starts = collection.sentences.start.to_numpy()[mentions.sentence_index]
    relative_spans = mentions[["start", "end"]].to_numpy() - sentence_starts[:, None]
    for sentence, (start, end) in zip(sentences, relative_spans.tolist(), strict=True):
        left_contexts.append(lexical.extract_content_lemmas(sentence[max(start - CONTEXT_CHARACTERS, 0) : start]))
        right_contexts.append(lexical.extract_content_lemmas(sentence[end : end + CONTEXT_CHARACTERS]))
    extract_lemmas: Callable[[str], list[str]] = cache(lexical.extract_content_lemmas)
    contexts = map(list.__add__, left_contexts, right_contexts, strict=True)
    lemmas, context = topic.compute_vectors(map(extract_lemmas, texts), contexts)
    vectors = {"lemmas": lemmas, "context": context}
    term_lists = {
        "heads": map(cache(_extract_head), texts),
        "trigrams": map(cache(lexical.extract_character_trigrams), texts),
        "numbers": map(lexical.extract_numbers, texts),
        "left_context": left_contexts,
        "right_context": right_contexts,
        "sentence": map(extract_lemmas, sentences),
    }
    vectors |= {name: topic.compute_vectors(terms)[0] for name, terms in term_lists.items()}
    cosines = {name: compute_paired_dot(matrix, first, second) for name, matrix in vectors.items()}
    cosines["shallow"] = compute_paired_dot(shallow, first, second)
    cosines["deep"] = compute_paired_dot(deep, first, second)
    yield from cosines.items()
    yield from compute_min_and_max(
        "lemmas_in_context",
        compute_paired_dot(lemmas, first, second, context),
        compute_paired_dot(lemmas, second, first, context),
    )

    graph = PairGraph.from_pairs(len(topic.chains), first, second)
    similarities = (cosines["shallow"] + cosines["deep"] + cosines["lemmas"] + cosines["context"]) / 4
    doc_indices = topic.chains.doc_index.to_numpy()
    yield from compute_min_and_max("margin", *graph.compute_margins_to_best(similarities, doc_indices))
    yield from compute_min_and_max("deep_margin", *graph.compute_margins_to_best(cosines["deep"], doc_indices))
    neighbor_graph = build_neighbor_graph(graph, similarities)
    for name in ("lemmas", "context"):
        yield f"{name}_smoothed", compute_paired_dot(add_neighbors(vectors[name], neighbor_graph), first, second)
    yield "deep_smoothed", compute_paired_dot(normalize_rows(deep + neighbor_graph @ deep), first, second)
    neighbor_similarities = neighbor_graph.sum(1)
    yield from compute_min_and_max("neighbor_similarity", neighbor_similarities[first], neighbor_similarities[second])
    sizes = topic.membership.sum(1).clip(max=2)
    yield from compute_min_and_max("size", sizes[first], sizes[second])


def _extract_head(text: str) -> list[str]:
    return [SurfaceForm.from_text(text[find_phrase_start(text) :]).head]


def _compute_name_features(chains: pd.DataFrame, first: Ints, second: Ints) -> Features:
    key_ids, keys = pd.factorize(chains.key.astype(str))
    has_name = (chains.key != "").to_numpy()
    are_names = has_name[first] & has_name[second]
    is_person = (chains.type == "person").to_numpy()
    key_texts = np.array(keys, object)[key_ids]
    is_compatible = np.zeros(len(first), bool)
    arguments = key_texts[first[are_names]], key_texts[second[are_names]], is_person[first[are_names]]
    is_compatible[are_names] = list(map(cache(are_compatible), *arguments, strict=True))
    yield "same_name", are_names & (key_ids[first] == key_ids[second])
    yield "compatible_names", is_compatible
    yield "different_names", are_names & ~is_compatible
    yield "one_name", has_name[first] != has_name[second]

    type_ids = pd.Index(ENTITY_TYPES).get_indexer(chains.type)
    yield "same_type", type_ids[first] == type_ids[second]
    for type_id, type_name in enumerate(ENTITY_TYPES):
        yield f"{type_name}_count", (type_ids[first] == type_id).astype(int) + (type_ids[second] == type_id)
    is_plural = chains.text.str.contains("(?:[^s'\u2019]s|people|men|police)$").to_numpy() & ~has_name
    yield from compute_min_and_max("plural", is_plural[first], is_plural[second])


def _compute_document_features(
    chains: pd.DataFrame, document_tfidf: DocumentTfidf, first: Ints, second: Ints
) -> Features:
    doc_indices, rows = np.unique(chains.doc_index, return_inverse=True)
    word_cosines = compute_cosine_matrix(document_tfidf.words[doc_indices])
    name_cosines = compute_cosine_matrix(document_tfidf.names[doc_indices])
    yield "document_tfidf", word_cosines[rows[first], rows[second]]
    yield "document_names", name_cosines[rows[first], rows[second]]
    yield "document_tfidf_smoothed", smooth_cosine_matrix(word_cosines, word_cosines)[rows[first], rows[second]]
    yield "document_names_smoothed", smooth_cosine_matrix(name_cosines, word_cosines)[rows[first], rows[second]]
    subtopic_ids = chains.subtopic.to_numpy()
    yield "same_subtopic", subtopic_ids[first] == subtopic_ids[second]
