"""Word overlap between documents. No weight depends on the other documents of the collection."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cdecr.algorithms import lexical
from cdecr.algorithms.arrays import Floats, Ints
from cdecr.algorithms.cosine_similarity import compute_long_paired_dot
from cdecr.algorithms.tfidf import count_terms
from cdecr.data.collection import Collection
from cdecr.models.events.conflicts.names import REGIONS
from cdecr.models.events.conflicts.tokens import MONTH_NUMBERS, WEEKDAYS, is_common_word, parse_word_set

MAX_OPENING_CHARACTERS = 1500
MIN_LEAD_SIMILARITY = 0.4
MIN_OPENING_SIMILARITY = 0.5
MIN_TEMPLATE_SIMILARITY = 0.8

_CALENDAR_WORDS = frozenset(WEEKDAYS) | frozenset(MONTH_NUMBERS)
_NONSPECIFIC_NAMES = _CALENDAR_WORDS | REGIONS | parse_word_set("ap afp upi reuters cnn bbc")


def compare_word_overlap(collection: Collection, lead_texts: list[str], first: Ints, second: Ints) -> pd.DataFrame:
    """Return three bool columns for the pairs of documents (`first`, `second`). `first` must ascend.

    `is_similar`: the leads or the openings share much of their vocabulary. `is_template`: the openings are nearly
    equal apart from names and numbers. `has_disjoint_names`: both documents have names, and they share none.
    """
    texts = collection.documents.text
    openings = [text[:MAX_OPENING_CHARACTERS] for text in texts]
    opening_words = list(map(_find_topic_words, openings))
    common_words = (list(filter(is_common_word, words)) for words in opening_words)
    is_similar = _compute_cosines(map(_find_topic_words, lead_texts), first, second) >= MIN_LEAD_SIMILARITY
    is_similar |= _compute_cosines(opening_words, first, second) >= MIN_OPENING_SIMILARITY
    names = list(map(_find_specific_names, collection.documents.title.fillna("") + "\n" + texts))
    has_names = np.array(list(map(bool, names)))
    return pd.DataFrame(
        {
            "is_similar": is_similar,
            "is_template": _compute_cosines(common_words, first, second) >= MIN_TEMPLATE_SIMILARITY,
            "has_disjoint_names": has_names[first] & has_names[second] & (_compute_cosines(names, first, second) == 0),
        }
    )


def _find_topic_words(text: str) -> list[str]:
    """Return the content lemmas without numbers and dates, in which similar reports of different events differ."""
    return [
        word for word in lexical.extract_content_lemmas(text) if not word[0].isdigit() and word not in _CALENDAR_WORDS
    ]


def _find_specific_names(text: str) -> list[str]:
    return [name for name in lexical.extract_names(text) if name not in _NONSPECIFIC_NAMES and not is_common_word(name)]


def _compute_cosines(term_lists: Iterable[list[str]], first: Ints, second: Ints) -> Floats:
    terms = count_terms(term_lists)[0].sign()
    sizes = np.maximum(np.diff(terms.indptr), 1).astype(float)
    return compute_long_paired_dot(terms, first, second) / np.sqrt(sizes[first] * sizes[second])
