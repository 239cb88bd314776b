"""Recognition of English time expressions in a sentence."""

import re
from dataclasses import dataclass

from cdecr.models.events.conflicts.time_anchors import DAY_OFFSETS, YEAR_PATTERN
from cdecr.models.events.conflicts.tokens import MONTH_NUMBERS, WEEKDAYS

COUNT_WORDS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
DAY_PARTS = ("morning", "afternoon", "evening", "night")

_YEAR = YEAR_PATTERN.pattern
_MONTH = "|".join(name.title() for name in sorted(MONTH_NUMBERS, key=len, reverse=True))
_WEEKDAY = "|".join(name.title() for name in WEEKDAYS)
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_ORDINAL = r"(?:st|nd|rd|th)?"
_DAY_PART = f"(?:{'|'.join(DAY_PARTS)})"
_DASH = r"\s?[-\u2013]\s?"

# A sentence without a match is skipped. This search is much faster than that of `_POINT`.
_CUE = re.compile(rf"day|{_DAY_PART}|morrow|week|month|year|\d{{4}}|{_MONTH}")
_POINT = re.compile(
    rf"""(?<![\w$\u00a3\u20ac#/@])(?:
      (?P<iso_date>{_YEAR}-\d\d-\d\d)
    | (?:(?:{_WEEKDAY})(?:\s+{_DAY_PART})?,?\s+)?
      (?:(?:the\s+(?=\d+[a-z]))?(?P<leading_day>{_DAY}){_ORDINAL}\s+(?:of\s+)?)?
      (?:(?P<month_shift>(?i:last|next|this\s+past|this))\s+)?
      (?P<month>{_MONTH})\b(?:(?<=\b\w{{3}})(?<!May)\.|(?<=Sept)\.)?+
      (?:\s+(?P<day>{_DAY}){_ORDINAL}
        (?:(?:{_DASH}|\s+(?:and|to|through)\s+)(?P<last_day>{_DAY}){_ORDINAL})?\b(?![:,.]\d))?+
      (?:(?:,?|\s+of)\s+(?:(?P<month_year>{_YEAR})
        | (?P<year_shift>last|this|next|that|the\s+(?:same|following|next|previous))\s+year))?
    | (?:(?P<weekday_shift>(?i:last|next|this\s+past|this\s+coming|this))\s+)?
      (?P<weekday>{_WEEKDAY})(?:\s+{_DAY_PART})?(?:\s+(?:of\s+)?(?P<week_shift>last|this|next)\s+week)?
    | (?P<deictic_day>(?i:{"|".join(DAY_OFFSETS)}))(?:\s+{_DAY_PART})?
    | (?<![Tt]he\s)(?P<shift>(?i:last|next|this\s+past|this|over\s+the(?=\s+weekend)))
      \s+(?P<unit>weekend|week|month|year|{_DAY_PART})
    | (?P<count>(?i:{"|".join(COUNT_WORDS)})|\d{{1,3}})\s+(?P<count_unit>day|week|month|year)s?\s+ago
    | (?P<decade>{_YEAR})(?<=[1-9]0)s
    | (?P<year>{_YEAR})(?:{_DASH}(?P<last_year>{_YEAR}|\d\d))?
    )(?![\w%/]|-\w|[,.]\d)""",
    re.VERBOSE,
)
# Words that select a part of the interval after them, or a time of day in it.
_PREFIX = re.compile(
    rf"""\b(?:(?:earl(?:y|ier)|later?|sometime|overnight)(?:\s+(?:on|in))?\s+ | mid[-\s]
    | the\s+(?:(?:early|late)\s+)?(?:{_DAY_PART}|hours|spring|summer|fall|autumn|end|beginning|start|middle)\s+of\s+
    | (?:(?:just|shortly)\s+)?(?:at|around|about|before|after)\s+(?:(?:about|around|approximately)\s+)?
      (?:noon|midnight|dawn|\d\d?(?:[:.]\s?\d\d)?\s?[ap]\.?\s?m\.?)(?:\s+(?:[A-Z]{{2,4}}|local\s+time))?(?:\s+on)?\s+
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_MAX_PREFIX_CHARACTERS = 50
_RANGE_OPENER = re.compile(r"\b(?:from|(?P<between>between))\s+$", re.IGNORECASE)
_RANGE_CONNECTOR = re.compile(rf",?\s+(?:to|until|through|(?P<and>and))\s+|{_DASH}")


@dataclass(frozen=True, slots=True)
class TimeExpression:
    """The characters `start` up to `end` of a sentence.

    Attributes:
        point: The match for one day, week, month or year, whose named groups give its form and its parts.
        last_point: The same for the end of a range, as in "from May to July".
    """

    start: int
    end: int
    point: re.Match[str]
    last_point: re.Match[str] | None = None

    @property
    def needs_preposition(self) -> bool:
        """Whether it is a bare year or month, which may also be a quantity or a name."""
        point = self.point
        if self.start < point.start():
            return False
        is_bare_month = point["month"] and not (point["day"] or point["leading_day"] or point["month_shift"])
        return bool(point["year"] or point["decade"] or is_bare_month)


def find_expressions(text: str) -> list[TimeExpression]:
    """Return the time expressions of the sentence `text`, in order."""
    if not _CUE.search(text):
        return []
    expressions: list[TimeExpression] = []
    for point in _POINT.finditer(text):
        if expressions and (range_expression := _extend_to_range(text, expressions[-1], point)):
            expressions[-1] = range_expression
        else:
            start = point.start()
            prefix = _search_before(_PREFIX, text, start)
            expressions.append(TimeExpression(prefix.start() if prefix else start, point.end(), point))
    return expressions


def _extend_to_range(text: str, first: TimeExpression, last_point: re.Match[str]) -> TimeExpression | None:
    """Return the range "from `first` to `last_point`" or "between `first` and `last_point`", if `text` has it."""
    connector = _RANGE_CONNECTOR.fullmatch(text, first.end, last_point.start())
    if connector is None or first.last_point is not None:
        return None
    opener = _search_before(_RANGE_OPENER, text, first.start)
    if bool(connector["and"]) != bool(opener and opener["between"]):
        return None
    return TimeExpression(opener.start() if opener else first.start, last_point.end(), first.point, last_point)


def _search_before(pattern: re.Pattern[str], text: str, end: int) -> re.Match[str] | None:
    return pattern.search(text, max(end - _MAX_PREFIX_CHARACTERS, 0), end)
