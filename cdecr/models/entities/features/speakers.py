"""Quotations in a text, and dialogue turns where a corpus annotates speakers."""

import re

import numpy as np

from cdecr.algorithms.arrays import Ints

# A blank line closes a quotation. A straight double quote is in neither group, because it can open and close.
_DOUBLE_QUOTE = re.compile(r"(?P<open>\u201c|``)|(?P<close>\u201d|''|\n\s*\n)|\"")
_SINGLE_QUOTE = re.compile(
    r"(?P<close>(?<=[,.!?;\u2014-])['\u2019](?!\w)|\n\s*\n)|(?P<open>\u2018|(?<!\S)'(?=[A-Z]))",
)
_OPENING_DOUBLE_QUOTE = re.compile('[\u201c"]|``')


def find_quotation_offsets(text: str) -> list[int]:
    """Return the character offsets in `text` at which quotations start and end, alternately.

    Single quotes count only if `text` has no double quotes.
    """
    quote_pattern = _DOUBLE_QUOTE if _OPENING_DOUBLE_QUOTE.search(text) else _SINGLE_QUOTE
    offsets: list[int] = []
    for match in quote_pattern.finditer(text):
        is_in_quotation = len(offsets) % 2 == 1
        if is_in_quotation and match["open"]:  # speech that continues in a new paragraph: close, then reopen
            offsets.append(match.start())
        if is_in_quotation or not match["close"]:
            offsets.append(match.start())
    return offsets


def segment_turns(speakers: Ints) -> tuple[Ints, Ints]:
    """Return the turn index and the addressee of each sentence, given the `speakers` of one document's sentences.

    A turn addresses the speaker of the previous turn. The first turn addresses that of the second, or -1 without one.
    """
    is_turn_start = np.diff(speakers, prepend=speakers[0] - 1) != 0
    turn_indices = is_turn_start.cumsum() - 1
    turn_speakers = speakers[is_turn_start]
    first_addressee = turn_speakers[1] if len(turn_speakers) > 1 else -1
    turn_addressees = np.r_[first_addressee, turn_speakers[:-1]]
    return turn_indices, turn_addressees[turn_indices]
