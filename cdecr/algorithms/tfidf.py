"""Sparse term counts and TF-IDF vectors."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
lazy from scipy import sparse

from cdecr.algorithms.lexical import get_word_frequencies

PRIOR_DOCUMENT_COUNT = 100
WORDS_PER_TERM = 4  # a term represents about this many running words, given stop words and inflections


def compute_tfidf(term_lists: Iterable[Sequence[str]]) -> sparse.csr_array:
    """Return [list, term] with a unit TF-IDF vector for each of `term_lists`, or a zero vector for an empty list.

    A few documents cannot distinguish a rare word from a common one. So the document frequencies include a prior:
    their expected values in `PRIOR_DOCUMENT_COUNT` documents of general English.
    """
    weights, terms = count_terms(term_lists)
    document_count = weights.shape[0]
    if weights.nnz:
        expected_counts = get_word_frequencies(terms) * WORDS_PER_TERM * weights.sum() / document_count
        prior_probabilities = 1 - np.exp(-expected_counts)
        document_frequencies = np.bincount(weights.indices) + PRIOR_DOCUMENT_COUNT * prior_probabilities
        idf = 1 + np.log((1 + document_count + PRIOR_DOCUMENT_COUNT) / (1 + document_frequencies), dtype=np.float32)
        weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
        norms = np.sqrt((weights * weights).sum(1))
        weights.data /= norms.repeat(np.diff(weights.indptr))
    return weights


def count_terms(term_lists: Iterable[Sequence[str]]) -> tuple[sparse.csr_array, list[str]]:
    """Return the counts [list, term] of `term_lists`, and the term of each column. Only one list is held at a time."""
    term_ids: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    columns = array("i")
    row_offsets = array("i", [0])
    for terms in term_lists:
        columns.extend(map(term_ids.__getitem__, terms))
        row_offsets.append(len(columns))
    shape = (len(row_offsets) - 1, len(term_ids) or 1)
    counts = sparse.csr_array((np.ones(len(columns), np.float32), np.array(columns), np.array(row_offsets)), shape)
    counts.sum_duplicates()
    return counts, list(term_ids) or [""]
