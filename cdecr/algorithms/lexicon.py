"""Cached lookups in LemmInflect's English lexicon, which copies an entry on every call."""

from collections.abc import Mapping
from functools import lru_cache

lazy import lemminflect

WORD_CACHE_SIZE = 200_000

type Spellings = Mapping[str, tuple[str, ...]]


@lru_cache(WORD_CACHE_SIZE)
def get_lemmas(word: str) -> Spellings:
    """Return the lemmas of `word` by universal part of speech. The result is empty if `word` is unknown."""
    return lemminflect.getAllLemmas(word)


@lru_cache(WORD_CACHE_SIZE)
def get_verb_inflections(lemma: str) -> Spellings:
    """Return the forms of the verb `lemma` by Penn Treebank tag."""
    return lemminflect.getAllInflections(lemma, "VERB")
