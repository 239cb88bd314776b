"""Rules that reject a detected mention whose words cannot be an event trigger."""

import re

import numpy as np

from cdecr.algorithms.arrays import Bools
from cdecr.algorithms.lexical import extract_content_lemmas
from cdecr.algorithms.lexicon import get_lemmas
from cdecr.data.collection import Collection

LOOKBEHIND_CHARACTERS = 40

_PREVIOUS_WORD = re.compile(r"(?<= )(\w+) $")
_NEXT_WORD = re.compile(r"[ -](\w+)")
_LOWERCASE_WORD = re.compile(r"\b(?!with|from|into|over|after)[a-z]{4}")  # a headline in title case has none
_STATE_NOUNS = frozenset({"custody", "detention", "prison", "jail", "office", "power", "control"})
_STATE_PREFIX = re.compile(r"\b[Ii]n (?:(?!(?:the|an?|to|into|of)\b)[\w.]+ ){0,3}$")
_BYLINE = re.compile(
    r"""\W*+ (?:(?:First|Last|Originally)\ )? (?P<verb>(?i:published|updated|posted|modified|edited))
    (?:\W++ (?:[A-Z\d][\w.]*+|(?:in|on|at|by|[ap]\.?m)\b))*+ \W*+""",
    re.VERBOSE,
)


def filter_triggers(collection: Collection, is_salient: Bools | None = None) -> Bools:
    """Return whether each mention of `collection` can be a trigger, judged by its words and the adjacent ones.

    Args:
        is_salient: For each mention, whether it is exempt from the rules on word classes and names.
    """
    mentions = collection.mentions
    sentence_texts = collection.sentence_texts
    sentence_starts = collection.sentences.start.to_numpy()[mentions.sentence_index]
    starts = (mentions.start - sentence_starts).clip(lower=0)
    if is_salient is None:
        is_salient = np.zeros(len(mentions), bool)
    sentences = [sentence_texts[index] for index in mentions.sentence_index]
    rows = zip(mentions.text.tolist(), sentences, starts, is_salient.tolist(), strict=True)
    decisions = (
        not _is_state_or_byline(text, sentence, start) and (is_exempt or _can_be_trigger(text, sentence, start))
        for text, sentence, start, is_exempt in rows
    )
    return np.fromiter(decisions, bool)


def _is_state_or_byline(text: str, sentence: str, start: int) -> bool:
    """Return whether `text`, at the offset `start`, is as in "in police custody" or the line "Updated May 27"."""
    if text in _STATE_NOUNS:
        return _STATE_PREFIX.search(sentence, max(start - LOOKBEHIND_CHARACTERS, 0), start) is not None
    byline = _BYLINE.fullmatch(sentence)
    return byline is not None and byline.start("verb") == start


def _can_be_trigger(text: str, sentence: str, start: int) -> bool:
    """Return whether `text`, which is at the offset `start` of `sentence`, passes every rule."""
    lookbehind_start = max(start - LOOKBEHIND_CHARACTERS, 0)
    # Only the preceding text is tested, because a headline is often not split from the first sentence.
    is_sentence_case = _LOWERCASE_WORD.search(sentence, lookbehind_start, start) is not None
    previous_word = _get_content_word(_PREVIOUS_WORD.search(sentence, lookbehind_start, start))
    next_word = _get_content_word(_NEXT_WORD.match(sentence, start + len(text)))

    has_content_word = any(lemma[0].isalpha() for lemma in extract_content_lemmas(text))  # not: it, 's, 2016
    is_attributive = bool(next_word) and set(get_lemmas(text.lower())) == {"ADJ"}  # a presidential bid
    has_capitalized_neighbor = previous_word.istitle() or next_word.istitle()
    is_part_of_name = is_sentence_case and text.istitle() and has_capitalized_neighbor  # the White House
    return has_content_word and not (is_attributive or is_part_of_name or text.lower().endswith("virus"))


def _get_content_word(match: re.Match[str] | None) -> str:
    """Return the word that `match` captured if it is a content word, or else the empty string."""
    return match[1] if match and extract_content_lemmas(match[1]) else ""
