"""The interval of days in which a time expression puts the mention that it governs."""

import calendar
import datetime
import re
from typing import NamedTuple

from cdecr.models.events.conflicts.clauses import INDEFINITE_ARTICLES, Clause, find_phrase_start
from cdecr.models.events.conflicts.tokens import MONTH_NUMBERS, WEEKDAYS, Sentence, Tag, parse_word_set

NO_WEEKDAY = -1
MAX_DAY = datetime.date.max.toordinal()

YEAR_PATTERN = re.compile(r"(?:1[89]|20)\d\d")
DAY_OFFSETS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_UNIT_DAYS = {"night": 1, "week": 7, "weekend": 7, "month": 31, "year": 366}
_NIGHT_WORDS = parse_word_set("night overnight midnight late early morning evening a.m. p.m.")
_TIME_MODIFIERS = _NIGHT_WORDS | parse_word_set("afternoon last next this earlier")
_LOCATING_PREPOSITIONS = parse_word_set("on in at")
_FUTURE_MARKERS = parse_word_set("will wo would shall to is are")
_BACKWARD_EXPRESSION = re.compile(
    r"""\b(?:(?:years?|months?|weeks?|decades?)\s+(?:ago|after|since|earlier|before|later|on\b(?=,)) | anniversary
    | (?:last|previous)\s+(?:year|month|season|spring|summer|autumn|fall|winter))\b""",
    re.VERBOSE,
)


class TimeAnchor(NamedTuple):
    """An inclusive interval of date ordinals. `tolerance` is 1 for a time near midnight, and else 0."""

    first_day: int = 0
    last_day: int = MAX_DAY
    weekday: int = NO_WEEKDAY
    tolerance: int = 0


UNANCHORED = TimeAnchor()


def find_clause_anchor(sentence: Sentence, clause: Clause, date: datetime.date | None) -> TimeAnchor:
    """Return the anchor of the adverbial time expression of `clause`, given the publication `date`."""
    is_past = has_past_verb(sentence, clause)
    for index in range(clause.start, clause.end):
        if _is_time_head(sentence, index) and _is_adverbial(sentence, index):
            anchor = _resolve_expression(sentence, index, date, is_past)
            is_near_midnight = not _NIGHT_WORDS.isdisjoint(sentence.words[clause.start : clause.end])
            return anchor._replace(tolerance=1) if is_near_midnight and anchor != UNANCHORED else anchor
    return UNANCHORED


def find_modifier_anchor(sentence: Sentence, clause: Clause, head: int, date: datetime.date | None) -> TimeAnchor:
    """Return the anchor of a premodifier of the noun at `head`, as in "the 2012 fire" and "Monday's fire"."""
    start = find_phrase_start(sentence, clause, head)
    if sentence.get_tag(start - 1) is Tag.POSSESSIVE:
        start = max(start - 2, 0)
    elif sentence.get_tag(start - 1) is not Tag.DETERMINER:
        return UNANCHORED
    for index in range(start, head):
        if _is_time_head(sentence, index):
            return _resolve_expression(sentence, index, date, is_past=False)._replace(tolerance=1)
    return UNANCHORED


def has_past_verb(sentence: Sentence, clause: Clause) -> bool:
    """Return whether `clause` has a main verb in a past form, and no auxiliary of the present or the future."""
    is_future = any(sentence.words[index] in _FUTURE_MARKERS for index in clause.verbs)
    return not is_future and any(sentence.tags[index] is Tag.PAST for index in clause.verbs)


def is_clause_event(sentence: Sentence, clause: Clause, head: int) -> bool:
    """Return whether the noun at `head` has the time and location of its clause, as in "a fire broke out"."""
    start = find_phrase_start(sentence, clause, head)
    determiner = sentence.get_word(start - 1)
    if determiner in INDEFINITE_ARTICLES:
        return start - 1 <= clause.start + 1 or sentence.words[start - 2] in ("by", "in", "with", ",")
    return start == 0 or determiner == "by"


def has_backward_expression(sentence: Sentence, date: datetime.date | None) -> bool:
    """Return whether `sentence` names a time that is weeks or more before the publication `date`."""
    for index, word in enumerate(sentence.words):
        if (
            sentence.tags[index] is Tag.NUMBER
            and YEAR_PATTERN.fullmatch(word)
            and (date is None or int(word) < date.year)
        ):
            return True
        month = MONTH_NUMBERS.get(word.rstrip(".")) if sentence.tags[index] is Tag.TIME else None
        if (
            month
            and "will" not in sentence.words[max(index - 12, 0) : index]
            and (date is None or month != date.month or sentence.get_word(index - 1) == "last")
        ):
            return True
    return bool(_BACKWARD_EXPRESSION.search(" ".join(sentence.words).replace(" ,", ",")))


def _is_time_head(sentence: Sentence, index: int) -> bool:
    tag = sentence.tags[index]
    word = sentence.words[index]
    if tag is Tag.NUMBER:
        return bool(YEAR_PATTERN.fullmatch(word)) and sentence.get_word(index - 1) in ("in", "the", "a")
    return tag is Tag.TIME or (word in _UNIT_DAYS and sentence.get_word(index - 1) in ("last", "this"))


def _is_adverbial(sentence: Sentence, index: int) -> bool:
    """Reject an expression that modifies a noun, is coordinated, or follows a preposition such as "since"."""
    before = index - 1
    while before > index - 4 and (
        sentence.get_word(before) in _TIME_MODIFIERS or sentence.get_tag(before) is Tag.NUMBER
    ):
        before -= 1
    after = index + 1
    while after < index + 4 and (sentence.get_word(after) in _TIME_MODIFIERS or sentence.get_tag(after) is Tag.NUMBER):
        after += 1
    if sentence.get_tag(after) is Tag.POSSESSIVE:
        return False
    if sentence.get_tag(after) is Tag.CONJUNCTION and sentence.get_tag(after + 1) in (Tag.TIME, Tag.NUMBER):
        return False
    if sentence.get_tag(before) in (Tag.PREPOSITION, Tag.SUBORDINATOR, Tag.DETERMINER, Tag.CONJUNCTION):
        return sentence.get_word(before) in _LOCATING_PREPOSITIONS or sentence.get_word(before) in ("out", "down", "up")
    return True


def _resolve_expression(sentence: Sentence, index: int, date: datetime.date | None, is_past: bool) -> TimeAnchor:
    word = sentence.words[index]
    if word in WEEKDAYS:
        is_shifted = sentence.get_word(index - 1) in ("last", "next")
        return _resolve_weekday(WEEKDAYS.index(word), date, is_past and not is_shifted)
    if word.rstrip(".") in MONTH_NUMBERS:
        return _resolve_month(sentence, index, date, is_past)
    if word.isdigit():
        return TimeAnchor(datetime.date(int(word), 1, 1).toordinal(), datetime.date(int(word), 12, 31).toordinal())
    if date is None:
        return UNANCHORED
    today = date.toordinal()
    if word in DAY_OFFSETS:
        return TimeAnchor(today + DAY_OFFSETS[word], today + DAY_OFFSETS[word], tolerance=1)
    unit_days = _UNIT_DAYS[word]
    if sentence.words[index - 1] == "last":
        return TimeAnchor(today - 2 * unit_days, today)
    return TimeAnchor(today - unit_days, today + unit_days)


def _resolve_weekday(weekday: int, date: datetime.date | None, is_past: bool) -> TimeAnchor:
    if date is None:
        return TimeAnchor(weekday=weekday)
    days_ago = (date.weekday() - weekday) % 7
    day = date.toordinal() - days_ago
    if not is_past:
        return TimeAnchor(day - 7, day + 7, weekday)
    # An article can be updated on the day after its publication date.
    return TimeAnchor(day, day + 7 if days_ago == 6 else day, weekday)


def _resolve_month(sentence: Sentence, index: int, date: datetime.date | None, is_past: bool) -> TimeAnchor:
    month = MONTH_NUMBERS[sentence.words[index].rstrip(".")]
    following = [word for word in sentence.words[index + 1 : index + 4] if word not in (",", "of")]
    years = [int(word) for word in following[:2] if YEAR_PATTERN.fullmatch(word)]
    if years:
        year = years[0]
    elif date is not None and is_past and date.year > datetime.MINYEAR:
        is_last_year = month > date.month or (month == date.month and sentence.get_word(index - 1) == "last")
        year = date.year - is_last_year
    else:
        return UNANCHORED
    first_day = datetime.date(year, month, 1).toordinal()
    day_count = calendar.monthrange(year, month)[1]
    for word in (sentence.get_word(index + 1), sentence.get_word(index - 1)):
        if re.fullmatch(r"[0-9]{1,2}", word) and 1 <= int(word) <= day_count:
            return TimeAnchor(first_day + int(word) - 1, first_day + int(word) - 1, tolerance=1)
    return TimeAnchor(first_day, first_day + day_count - 1)
