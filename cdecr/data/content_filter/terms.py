"""Term vectors whose weights come from general English, so that they also work for two documents."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import cache

from cdecr.algorithms.lexical import extract_content_lemmas, get_word_frequencies

MIN_FREQUENCY = 1e-6  # names and other rare words all have the maximum weight
MAX_FREQUENCY = 2e-3
MIN_WEIGHT = 0.1

type TermVector = Mapping[str, float]


def count_terms(text: str) -> Counter[str]:
    """Return the counts of the lemmas of the content words of `text`."""
    counts: Counter[str] = Counter()
    for word, count in Counter(text.split()).items():
        for term in _extract_terms(word):
            counts[term] += count
    return counts


def compute_term_weights(counts: Mapping[str, int]) -> TermVector:
    """Return the sublinear term frequency times the rarity in English, for the terms with a positive count."""
    return {term: (1 + math.log(count)) * _compute_rarity(term) for term, count in counts.items() if count > 0}


def compute_cosine(first: TermVector, second: TermVector) -> float:
    """Return the cosine similarity, or 0 if a vector is empty."""
    product = sum(first[term] * second[term] for term in sorted(first.keys() & second.keys()))
    return product and product / (math.hypot(*first.values()) * math.hypot(*second.values()))


def compute_coverage(part: TermVector, whole: TermVector) -> float:
    """Return the fraction of the weight of `part` on terms that also occur in `whole`, or 0 if `part` is empty."""
    covered = sum(weight for term, weight in part.items() if term in whole)
    return covered and covered / sum(part.values())


@cache
def _extract_terms(word: str) -> list[str]:
    return extract_content_lemmas(word)


@cache
def _compute_rarity(term: str) -> float:
    frequency = max(float(get_word_frequencies([term])[0]), MIN_FREQUENCY)
    return max(math.log10(MAX_FREQUENCY / frequency), MIN_WEIGHT)
