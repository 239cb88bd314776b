"""The publication date that a document states in its own first lines."""

import datetime
import re
from collections.abc import Iterable
from itertools import islice

from cdecr.io.documents.datelines import parse_dateline
from cdecr.models.events.conflicts.time_anchors import YEAR_PATTERN
from cdecr.models.events.conflicts.tokens import MONTH_NUMBERS, WEEKDAYS, parse_word_set

MAX_LINES = 5
MAX_DATELINE_CHARACTERS = 120

_LINE_END = re.compile(r"\n|\s(?:--?|\u2013)\s|\u2014")
_WORD = re.compile(r"[^\W\d_]{2,}")
_DATELINE_WORDS = frozenset(
    {
        *MONTH_NUMBERS,
        *WEEKDAYS,
        *(weekday[:3] for weekday in WEEKDAYS),
        *parse_word_set("published posted updated modified created date first last on at am pm st nd rd th"),
    }
)


def find_publication_date(sentences: Iterable[str]) -> datetime.date | None:
    """Return the first full date that is a line of its own, or precedes a dash, in the first of `sentences`.

    The line may also have a time, a word such as "Published", a byline, or a place in capitals.
    """
    for sentence in islice(sentences, MAX_LINES):
        for line in _LINE_END.split(sentence, maxsplit=MAX_LINES):
            if _is_dateline(line) and (date := parse_dateline(line)):
                return date
    return None


def _is_dateline(line: str) -> bool:
    if len(line) > MAX_DATELINE_CHARACTERS or not YEAR_PATTERN.search(line):
        return False
    other_words = [word for word in _WORD.findall(line) if word.lower() not in _DATELINE_WORDS]
    if line.startswith("By "):
        return not any(word.islower() for word in other_words)
    return len(other_words) <= 3 and all(word.isupper() for word in other_words)
