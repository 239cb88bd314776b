"""Similarity features of candidate pairs. To add one, yield its name and values from the function of its group.

No feature depends on the identity of a word, so a scorer that is trained on them generalizes to other topics.
In this module, `first` and `second` are the mention indices of the pairs.
"""

import re
import sys
from collections.abc import Iterator
from itertools import chain, combinations, starmap

import numpy as np
import pandas as pd
from scipy import sparse

from cdecr.algorithms import lexical
from cdecr.algorithms.arrays import Bools, Floats, Ints, iterate_slices
from cdecr.algorithms.cosine_similarity import (
    NEIGHBOR_COUNT,
    add_neighbors,
    build_neighbor_graph,
    build_smoothing_matrix,
    compute_blockwise_paired_dot,
    compute_long_paired_dot,
    compute_mixed_cosines,
    compute_paired_dot,
)
from cdecr.algorithms.pair_graph import PairGraph, factorize_pairs
from cdecr.algorithms.tfidf import compute_tfidf
from cdecr.data.collection import Collection
from cdecr.models.events.candidates.representations import MentionRepresentations, iterate_contexts, truncate_contexts
from cdecr.models.subtopics import compute_day_distances, get_full_texts

# Counts are clipped, so that the features of a book stay in the range of the longest training articles.
MAX_LEMMA_COUNT = 8
MAX_SENTENCE_COUNT = 30
MAX_MENTION_COUNT = 60

PAIR_CHUNK_SIZE = 2**18  # bounds the temporary arrays

# Each pattern follows a prefilter, which matches a superset of the texts. pandas runs that on RE2, which is faster.
_VALUE_PATTERNS = {
    "year": ("1[5-9]|20", re.compile(r"\b(?:1[5-9]|20)\d\d\b")),
    "weekday": ("day", re.compile(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b")),
    "number": ("[0-9\u0660-\u1fff\ua620-\U0001ffff]", re.compile(r"\b\d+")),
}

type Features = Iterator[tuple[str, Floats | Bools]]  # the name of each feature, and its value for each pair


def compute_similarity_features(
    collection: Collection, representations: MentionRepresentations, first: Ints, second: Ints
) -> Features:
    """Yield the name and the values of each feature for the non-empty pairs of mention indices `first`, `second`."""
    yield from _compute_trigger_embedding_features(representations, first, second)
    yield from _compute_trigger_features(representations, first, second)
    yield from _compute_sentence_features(collection, representations, first, second)
    yield from _compute_document_features(collection, representations, first, second)
    yield from _compute_position_and_count_features(collection, representations.mentions, first, second)
    yield from _compute_argument_features(collection, representations, first, second)
    yield from _compute_cooccurrence_features(representations, first, second)


def compute_min_and_max(name: str, first_values: Floats | Bools, second_values: Floats | Bools) -> Features:
    """Yield `{name}_min` and `{name}_max` of `first_values` and `second_values`, which are symmetric in the pair."""
    yield f"{name}_min", np.minimum(first_values, second_values)
    yield f"{name}_max", np.maximum(first_values, second_values)


def _compute_trigger_embedding_features(representations: MentionRepresentations, first: Ints, second: Ints) -> Features:
    """Compare the triggers' embeddings and adjacent words, directly and relative to the mentions' other candidates."""
    mentions = representations.mentions
    deep_cosines = compute_blockwise_paired_dot(representations.deep_embeddings, first, second)
    yield "trigger_deep", deep_cosines
    graph = PairGraph.from_pairs(len(mentions), first, second)
    for unit in ("sentence", "doc"):
        group_ids = mentions[f"{unit}_index"].to_numpy()
        yield from compute_min_and_max(
            f"margin_to_best_in_{unit}", *graph.compute_margins_to_best(deep_cosines, group_ids)
        )
    neighbor_graph = build_neighbor_graph(graph, deep_cosines)
    del graph, deep_cosines
    mean_similarities = neighbor_graph.sum(1) / NEIGHBOR_COUNT
    yield from compute_min_and_max("neighbor_similarity", mean_similarities[first], mean_similarities[second])

    sentence_indices = mentions.sentence_index.to_numpy()
    membership = _build_count_matrix(sentence_indices, np.arange(len(mentions)))  # [sentence, mention]

    def sum_other_triggers(embeddings: Floats) -> Floats:
        sums = (membership @ embeddings)[sentence_indices]
        sums -= embeddings
        return sums

    smooth_vectors = build_smoothing_matrix(neighbor_graph).dot
    for vectors, mixers in (
        (
            representations.deep_embeddings,
            {"trigger_deep_smoothed": smooth_vectors, "trigger_cooccurrence": sum_other_triggers},
        ),
        (
            representations.shallow_embeddings,
            {"trigger_shallow": np.asarray, "trigger_shallow_smoothed": smooth_vectors},
        ),
    ):
        yield from zip(mixers, compute_mixed_cosines(vectors, list(mixers.values()), first, second), strict=True)
    yield from _compute_context_features(mentions, neighbor_graph, first, second)


def _compute_context_features(
    mentions: pd.DataFrame, neighbor_graph: sparse.csr_array, first: Ints, second: Ints
) -> Features:
    """Compare the words that are adjacent to the triggers."""
    left_words = []
    right_words = []
    for wide_left_context, _, wide_right_context in iterate_contexts(mentions):
        left_context, right_context = truncate_contexts(wide_left_context, wide_right_context)
        left_words.append(lexical.extract_content_lemmas(left_context))
        right_words.append(lexical.extract_content_lemmas(right_context))
    yield "words_before", compute_paired_dot(compute_tfidf(left_words), first, second)
    yield "words_after", compute_paired_dot(compute_tfidf(right_words), first, second)
    context_tfidf = compute_tfidf(left + right for left, right in zip(left_words, right_words, strict=True))
    del left_words, right_words
    yield "words_around", compute_paired_dot(context_tfidf, first, second)
    yield "words_around_smoothed", compute_paired_dot(add_neighbors(context_tfidf, neighbor_graph), first, second)


def _compute_trigger_features(representations: MentionRepresentations, first: Ints, second: Ints) -> Features:
    """Compare the texts of the triggers. Each distinct pair of texts is compared once."""
    mentions = representations.mentions
    text_ids, texts = pd.factorize(mentions.text)
    text_rows = np.unique(text_ids, return_index=True)[1]
    first_texts, second_texts, inverse = factorize_pairs(text_ids[first], text_ids[second])
    for name, extract_terms in (
        ("trigger_lemmas", lexical.lemmatize_trigger),
        ("trigger_trigrams", lexical.extract_character_trigrams),
    ):
        term_lists = [extract_terms(text) for text in texts]
        tfidf = compute_tfidf(map(term_lists.__getitem__, text_ids.tolist()))[text_rows]
        yield name, compute_paired_dot(tfidf, first_texts, second_texts)[inverse]
    yield "same_text", _is_equal(mentions.text.str.lower(), first, second)
    yield "same_lemma", _is_equal(mentions.lemma, first, second)


def _compute_sentence_features(
    collection: Collection, representations: MentionRepresentations, first: Ints, second: Ints
) -> Features:
    """Compare the sentences of the two mentions."""
    texts = collection.sentence_texts
    sentence_indices = representations.mentions.sentence_index.to_numpy()
    first_sentences, second_sentences, inverse = factorize_pairs(sentence_indices[first], sentence_indices[second])
    yield (
        "sentence_embedding",
        compute_blockwise_paired_dot(representations.sentence_embeddings, first_sentences, second_sentences)[inverse],
    )
    yield (
        "sentence_words",
        compute_paired_dot(representations.sentence_tfidf, first_sentences, second_sentences)[inverse],
    )
    for name, term_lists in (
        ("sentence_names", map(lexical.extract_names, texts)),
        ("sentence_numbers", map(lexical.extract_numbers, texts)),
        ("sentence_bigrams", (lexical.build_bigrams(text.lower().split()) for text in texts)),
    ):
        yield name, compute_paired_dot(compute_tfidf(term_lists), first_sentences, second_sentences)[inverse]


def _compute_document_features(
    collection: Collection, representations: MentionRepresentations, first: Ints, second: Ints
) -> Features:
    """Compare the documents of the two mentions."""
    mentions = representations.mentions
    document_tfidf = representations.document_tfidf
    texts = get_full_texts(collection)
    doc_indices = mentions.doc_index.to_numpy()
    first_docs, second_docs, inverse = factorize_pairs(doc_indices[first], doc_indices[second])

    within_topic_pairs = [*combinations(docs, 2) for docs in mentions.groupby("topic").doc_index.unique()]
    sources, targets = np.array(within_topic_pairs, int).reshape(-1, 2).T
    similarities = compute_paired_dot(document_tfidf.combined, sources, targets)
    neighbor_graph = build_neighbor_graph(PairGraph.from_pairs(len(texts), sources, targets), similarities)
    for name, vectors in (("document_tfidf", document_tfidf.combined), ("document_names", document_tfidf.names)):
        yield name, compute_long_paired_dot(vectors, first_docs, second_docs)[inverse]
        yield (
            f"{name}_smoothed",
            compute_long_paired_dot(add_neighbors(vectors, neighbor_graph), first_docs, second_docs)[inverse],
        )

    event_sentences = pd.Series(collection.sentence_texts)[collection.is_event_sentence]
    event_texts = event_sentences.groupby(collection.sentences.doc_index).agg(" ".join)
    event_texts = event_texts.reindex(range(len(texts)), fill_value="")
    for name, term_lists in (
        ("document_events", map(lexical.extract_content_lemmas, event_texts)),
        ("document_numbers", map(lexical.extract_numbers, texts)),
    ):
        yield name, compute_long_paired_dot(compute_tfidf(term_lists), first_docs, second_docs)[inverse]

    day_distances = compute_day_distances(collection, first_docs, second_docs)
    yield "day_distance", np.log1p(np.nan_to_num(day_distances))[inverse]
    yield "has_dates", ~np.isnan(day_distances)[inverse]
    yield "same_document", (first_docs == second_docs)[inverse]
    yield "same_topic", _is_equal(mentions.topic, first, second)
    yield "same_subtopic", _is_equal(mentions.subtopic, first, second)


def _compute_position_and_count_features(
    collection: Collection, mentions: pd.DataFrame, first: Ints, second: Ints
) -> Features:
    """Describe the position of each mention in its document, and the frequency of its lemma."""
    first_sentence_indices = collection.get_row_offsets(collection.sentences)[mentions.doc_index]
    indices_in_document = mentions.sentence_index.to_numpy() - first_sentence_indices
    indices_in_document = indices_in_document.astype(np.float32)
    sentence_distances = np.abs(indices_in_document[first] - indices_in_document[second]).clip(max=MAX_SENTENCE_COUNT)
    yield "same_sentence", _is_equal(mentions.sentence_index, first, second)
    yield "sentence_distance", _is_equal(mentions.doc_index, first, second) * np.log1p(sentence_distances)

    lemma_document_counts = mentions.groupby(["topic", "lemma"]).doc_index.transform("nunique")
    topic_document_counts = mentions.groupby("topic").doc_index.transform("nunique")
    lemma_counts = mentions.groupby(["doc_index", "lemma"]).doc_index.transform("size")
    mention_counts = mentions.groupby("doc_index").doc_index.transform("size")
    mention_features = {
        "lemma_document_fraction": lemma_document_counts / topic_document_counts,
        "lemma_count": np.log(lemma_counts.clip(upper=MAX_LEMMA_COUNT)),
        "lemma_frequency": np.log(lexical.get_word_frequencies(mentions.lemma) + 1e-7),
        "doc_mention_count": np.log(mention_counts.clip(upper=MAX_MENTION_COUNT)),
        "sentence_index": np.log1p(indices_in_document.clip(max=MAX_SENTENCE_COUNT)),
        "word_count": np.log1p(mentions.text.str.count(" ")),
    }
    for name, column in mention_features.items():
        values = np.asarray(column, np.float32)
        yield from compute_min_and_max(name, values[first], values[second])


def _compute_argument_features(
    collection: Collection, representations: MentionRepresentations, first: Ints, second: Ints
) -> Features:
    """Compare the names, years, weekdays and numbers in the contexts of the two mentions."""
    mentions = representations.mentions
    yield "trigger_context_tfidf", compute_paired_dot(representations.trigger_context_tfidf, first, second)

    for name, (prefilter, pattern) in _VALUE_PATTERNS.items():
        may_match = (mentions.left_context + mentions.text + mentions.right_context).str.contains(prefilter)
        matches = [_find_nearest_match(pattern, *context) for context in iterate_contexts(mentions[may_match])]
        value_ids = np.full(len(mentions), -1, np.int32)  # -1 without a match
        value_ids[may_match] = pd.factorize(pd.Series(matches, dtype=object))[0]
        has_values = (value_ids[first] >= 0) & (value_ids[second] >= 0)
        yield (
            f"{name}_agrees",
            has_values * np.where(value_ids[first] == value_ids[second], np.float32(1), np.float32(-1)),
        )

    doc_indices = mentions.doc_index.to_numpy()
    nearby_texts = starmap(_join_narrow_context, iterate_contexts(mentions))
    document_term_lists = [
        list(map(sys.intern, lexical.extract_names_and_numbers(text))) for text in get_full_texts(collection)
    ]
    for name, texts in (("trigger_names", mentions.text.tolist()), ("nearby_names", nearby_texts)):
        # Rows for the mentions, followed by rows for the documents, so that they share the term ids.
        tfidf = compute_tfidf(chain(map(lexical.extract_names_and_numbers, texts), document_term_lists))
        term_weights = tfidf[: len(mentions)] ** 2
        document_terms = tfidf[len(mentions) :].sign()
        first_missing = _sum_missing_weights(term_weights, first, document_terms, doc_indices[second])
        second_missing = _sum_missing_weights(term_weights, second, document_terms, doc_indices[first])
        yield from compute_min_and_max(f"{name}_missing", first_missing, second_missing)
        yield name, compute_paired_dot(tfidf, first, second)


def _find_nearest_match(pattern: re.Pattern[str], left_context: str, trigger: str, right_context: str) -> str | None:
    """Return the text of the match of `pattern` that is nearest to `trigger`, or None if there is no match."""
    start = len(left_context)
    end = start + len(trigger)
    matches = pattern.finditer(left_context + trigger + right_context)
    nearest_match = min(matches, key=lambda match: max(start - match.end(), match.start() - end, 0), default=None)
    return nearest_match[0] if nearest_match else None


def _join_narrow_context(left_context: str, trigger: str, right_context: str) -> str:
    narrow_left, narrow_right = truncate_contexts(left_context, right_context)
    return f"{narrow_left} {trigger} {narrow_right}"


def _sum_missing_weights(
    term_weights: sparse.csr_array, rows: Ints, document_terms: sparse.csr_array, doc_indices: Ints
) -> Floats:
    """Return the total weight of the terms of each of `rows` that the same item of `doc_indices` lacks.

    Looking up each term avoids copying a document's row for each pair.
    """
    missing_weights = np.empty(len(rows), np.float32)
    for chunk in iterate_slices(len(rows), PAIR_CHUNK_SIZE):
        terms = term_weights[rows[chunk]].tocoo()
        is_missing = _lookup_entries(document_terms, doc_indices[chunk][terms.row], terms.col) == 0
        missing_weights[chunk] = np.bincount(terms.row, terms.data * is_missing, terms.shape[0])
    return missing_weights


def _compute_cooccurrence_features(representations: MentionRepresentations, first: Ints, second: Ints) -> Features:
    """Describe the events that co-occur with each mention. Lemmas that often share a sentence are seldom synonyms."""
    mentions = representations.mentions
    sentence_indices = mentions.sentence_index.to_numpy()
    lemma_ids = mentions.groupby(["topic", "lemma"]).ngroup().to_numpy(np.int32)
    lemma_counts = np.bincount(lemma_ids).astype(np.float32)[lemma_ids]
    is_same_lemma = lemma_ids[first] == lemma_ids[second]
    sentence_lemma_counts = _build_count_matrix(sentence_indices, lemma_ids)
    document_lemma_counts = _build_count_matrix(mentions.doc_index.to_numpy(), lemma_ids)

    is_same_topic = _is_equal(mentions.topic, first, second)  # other pairs cannot co-occur
    first_lemmas, second_lemmas, inverse = factorize_pairs(
        lemma_ids[first[is_same_topic]], lemma_ids[second[is_same_topic]]
    )
    for unit, counts in (("sentence", sentence_lemma_counts), ("document", document_lemma_counts)):
        cooccurrences = np.zeros(len(first), np.float32)
        cooccurrences[is_same_topic] = compute_paired_dot(counts.T.tocsr(), first_lemmas, second_lemmas)[inverse]
        cooccurrences = cooccurrences - is_same_lemma * lemma_counts[first]  # excludes a mention with itself
        rates = cooccurrences / np.minimum(lemma_counts[first], lemma_counts[second])
        yield f"lemma_{unit}_cooccurrence", np.log1p(np.minimum(rates, MAX_LEMMA_COUNT))

    # How often each mention's sentence has the other mention's lemma. The mention itself must not count.
    first_counts = _lookup_entries(sentence_lemma_counts, sentence_indices[first], lemma_ids[second])
    second_counts = _lookup_entries(sentence_lemma_counts, sentence_indices[second], lemma_ids[first])
    yield from compute_min_and_max(
        "other_lemma_cooccurrence", first_counts > is_same_lemma, second_counts > is_same_lemma
    )


def _build_count_matrix(rows: Ints, columns: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)))


def _lookup_entries(matrix: sparse.csr_array, rows: Ints, columns: Ints) -> Floats:
    matrix.sum_duplicates()  # sorts the indices of each row, which enables a binary search
    return matrix[rows, columns] if len(rows) else np.zeros(0)


def _is_equal(column: pd.Series, first: Ints, second: Ints) -> Bools:
    codes = pd.factorize(column)[0].astype(np.int32)
    return codes[first] == codes[second]
