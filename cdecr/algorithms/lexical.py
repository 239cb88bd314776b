"""Lemmatization and term extraction for English text."""

import itertools
import re
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
lazy import wordfreq

from cdecr.algorithms.arrays import Floats
from cdecr.algorithms.lexicon import get_lemmas

_WORD = re.compile(r"\w+")
# The matches of `_WORD` that start with an ASCII digit or capital, or with a non-ASCII character. Most words do not.
_MARKED_WORD = re.compile(r"[^\x00-/:-@\[-\x7f](?<=\w)(?<!\w.)\w*")
_PARTICLES = frozenset(
    {"a", "an", "the", "to", "of", "in", "into", "on", "at", "for", "with", "from", "by", "up", "down", "out", "off"}
    | {"be", "have", "s"}
)
# scikit-learn's stop words are unsuitable for news: they include "fire", "found", "bill" and the numbers.
_STOP_WORDS = frozenset(
    _WORD.findall(
        """a about above after again against all also am an and any are around as at be because been before being
        below between both but by can could d did do does during each for from had has have having he her here hers
        herself him himself his how however i if in into is it its itself just ll m may me might more most must my n
        no nor not now of off on once only onto or other our out over re s she should since so some such t than that
        the their them themselves then there these they this those though through to too under until up upon ve very
        was we were what when where whether which while who whom whose why will with would yet you your"""
    )
)


@cache
def lemmatize_word(word: str) -> str:
    """Return the lowercase lemma of `word`, preferring the verb to the noun.

    The lookup is applied twice, so that "shootings" and "shot" both become "shoot".
    """
    word = word.lower()
    for _ in range(2):
        lemmas_by_tag = get_lemmas(word)
        word = (lemmas_by_tag.get("VERB") or lemmas_by_tag.get("NOUN") or [word])[0]
    return word


def lemmatize_trigger(trigger: str) -> list[str]:
    """Return the lemmas of `trigger` without particles, unless it has only particles. The list is never empty."""
    lemmas = [lemmatize_word(word) for word in _WORD.findall(trigger)] or [trigger]
    return [lemma for lemma in lemmas if lemma not in _PARTICLES] or lemmas


def get_head_lemma(trigger: str) -> str:
    """Return the first of `lemmatize_trigger(trigger)`."""
    return lemmatize_trigger(trigger)[0]


def extract_content_lemmas(text: str) -> list[str]:
    """Return the lemmas of the words of `text` that are not stop words."""
    return list(filter(None, map(_lemmatize_content_word, _WORD.findall(text))))


@cache
def _lemmatize_content_word(word: str) -> str | None:
    return None if word.lower() in _STOP_WORDS else lemmatize_word(word)


def build_bigrams(words: Sequence[str]) -> list[str]:
    """Return each two adjacent `words`, joined by a space."""
    return [f"{first} {second}" for first, second in itertools.pairwise(words)]


def extract_lemmas_and_bigrams(text: str) -> list[str]:
    """Return the content lemmas of `text`, followed by their bigrams."""
    lemmas = extract_content_lemmas(text)
    return lemmas + build_bigrams(lemmas)


def extract_names(text: str) -> list[str]:
    """Return the capitalized words of `text` that are not stop words, in lowercase."""
    return _select_names(_MARKED_WORD.findall(text))


def extract_numbers(text: str) -> list[str]:
    """Return the words of `text` that start with a digit."""
    return _select_numbers(_MARKED_WORD.findall(text))


def extract_names_and_numbers(text: str) -> list[str]:
    """Return the names of `text`, followed by its numbers."""
    words = _MARKED_WORD.findall(text)
    return _select_names(words) + _select_numbers(words)


def _select_names(words: list[str]) -> list[str]:
    return [name for word in words if word[0].isupper() and (name := word.lower()) not in _STOP_WORDS]


def _select_numbers(words: list[str]) -> list[str]:
    return [word for word in words if word[0].isdigit()]


def extract_character_trigrams(text: str) -> list[str]:
    """Return the character trigrams of the lowercased `text`, which is padded with a space at each end."""
    padded_text = f" {text.lower()} "
    return [padded_text[start : start + 3] for start in range(len(padded_text) - 2)]


def get_word_frequencies(words: Iterable[str]) -> Floats:
    """Return the relative frequency in general English of each of the lowercase `words`, or 0 if it is unknown."""
    frequencies = wordfreq.get_frequency_dict("en")
    return np.array([frequencies.get(word, 0.0) for word in words])
