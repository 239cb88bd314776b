"""Resolution of a time expression to a calendar interval, against the publication date and by tense."""

import calendar
import datetime
import re
from enum import Enum, auto

from cdecr.models.events.conflicts.time_anchors import DAY_OFFSETS
from cdecr.models.events.conflicts.tokens import MONTH_NUMBERS, WEEKDAYS
from cdecr.models.events.dates.expressions import COUNT_WORDS, TimeExpression
from cdecr.models.events.dates.intervals import DAYS_PER_WEEK, DateInterval, add_days

MAX_NEARBY_DAYS = 50  # from the publication date to a date whose year is inferred without a tense
WEEKS_AGO_MARGIN_DAYS = 4

_SHIFTS = {"last": -1, "this past": -1, "over the": -1, "this": 0, "this coming": 0, "next": 1}
_EPONYMOUS_DATES = {(9, 11), (1, 6), (10, 7)}  # as (month, day): without a year, these name one past event


class Tense(Enum):
    """Whether the sentence puts an event before or after the publication date."""

    PAST = auto()
    FUTURE = auto()
    UNKNOWN = auto()


def resolve_expression(expression: TimeExpression, today: datetime.date | None, tense: Tense) -> DateInterval | None:
    """Return the interval of `expression`, or None if it is ambiguous or no valid date.

    Args:
        today: The publication date. Without it, only an expression with a year is resolved.
        tense: Selects the occurrence of a weekday, or of a date without a year.
    """
    try:
        if expression.last_point is None:
            return _resolve_point(expression.point, today, tense)
        return _resolve_range(expression.point, expression.last_point, today, tense)
    except ValueError, OverflowError:  # February 30, or a year outside 1 to 9999
        return None


def _resolve_range(
    first_point: re.Match[str], last_point: re.Match[str], today: datetime.date | None, tense: Tense
) -> DateInterval | None:
    last = _resolve_point(last_point, today, tense)
    if last is None:
        return None
    if (first_point["month"] or first_point["weekday"]) and not _has_shift(first_point):
        first = _resolve_point(first_point, last.start, Tense.PAST)  # "from May to July 1992"
    else:
        first = _resolve_point(first_point, today, tense)
    return None if first is None else DateInterval.from_range(first, last)


def _has_shift(point: re.Match[str]) -> bool:
    return any(point.group("month_shift", "year_shift", "weekday_shift", "week_shift"))


def _resolve_point(point: re.Match[str], today: datetime.date | None, tense: Tense) -> DateInterval | None:
    if point["iso_date"]:
        return DateInterval.from_day(datetime.date.fromisoformat(point["iso_date"]))
    if point["year"] or point["decade"]:
        return _resolve_years(point)
    if point["month"]:
        return _resolve_month(point, today, tense)
    if today is None:
        return None
    if point["weekday"]:
        return _resolve_weekday(point, today, tense)
    if point["deictic_day"]:
        word = point["deictic_day"].casefold()
        is_nowadays = word == "today" and tense is Tense.UNKNOWN
        return None if is_nowadays or word not in DAY_OFFSETS else _get_day(today, DAY_OFFSETS[word])
    if point["unit"]:
        return _resolve_shifted_unit(point["unit"], _parse_shift(point["shift"]), today, tense)
    return _resolve_time_ago(point["count"].casefold(), point["count_unit"], today)


def _parse_shift(words: str | None) -> int | None:
    """Return -1, 0 or 1 for "last", "this" or "next", and None for other `words`."""
    return _SHIFTS.get(" ".join((words or "").casefold().split()))


def _get_day(today: datetime.date, offset: int) -> DateInterval:
    return DateInterval.from_day(add_days(today, offset))


def _resolve_years(point: re.Match[str]) -> DateInterval | None:
    first_text = point["year"] or point["decade"]
    first = DateInterval.from_year(int(first_text))
    last_digits = "9" if point["decade"] else point["last_year"]
    if last_digits is None:
        return first
    last_year = int(first_text[: -len(last_digits)] + last_digits)
    return DateInterval.from_range(first, DateInterval.from_year(last_year))


def _resolve_month(point: re.Match[str], today: datetime.date | None, tense: Tense) -> DateInterval | None:
    """Resolve a month with an optional day, range of days and year."""
    month = MONTH_NUMBERS[point["month"].lower()]
    day = int(point["day"] or point["leading_day"] or 0)
    year: int | None
    if point["month_year"]:
        year = int(point["month_year"])
    elif today is None:
        return None
    elif point["year_shift"]:
        year_shift = _parse_shift(point["year_shift"])
        year = None if year_shift is None else today.year + year_shift
    else:
        year = _infer_year(month, day, _parse_shift(point["month_shift"]), today, tense)
    if year is None:
        return None
    if not day:
        return DateInterval.from_month(year, month)
    first = DateInterval.from_day(datetime.date(year, month, day))
    if point["last_day"] is None:
        return first
    return DateInterval.from_range(first, DateInterval.from_day(datetime.date(year, month, int(point["last_day"]))))


def _infer_year(month: int, day: int, shift: int | None, today: datetime.date, tense: Tense) -> int | None:
    """Return the year of `month` and `day`, which is 0 if the expression has none."""
    if shift == -1:
        return today.year - (month >= today.month)
    if shift == 1:
        return today.year + 1 if month <= today.month else None  # in March, "next June" has two readings
    distances = {
        year: (add_days(datetime.date(year, month, 1), (day or today.day) - 1) - today).days
        for year in range(today.year - 1, today.year + 2)
    }
    nearest_year = min(distances, key=lambda year: abs(distances[year]))
    distance = distances[nearest_year]
    if abs(distance) <= 1:  # an article can be written or updated a day from its publication date
        return nearest_year
    if (month, day) in _EPONYMOUS_DATES and abs(distance) > DAYS_PER_WEEK:
        return None
    if tense is Tense.UNKNOWN:
        return nearest_year if abs(distance) <= MAX_NEARBY_DAYS else None
    if (distance < 0) == (tense is Tense.PAST):
        return nearest_year
    if abs(distance) <= MAX_NEARBY_DAYS:  # the tense is more likely to be misread than a year to be omitted
        return None
    return nearest_year - 1 if tense is Tense.PAST else nearest_year + 1


def _resolve_weekday(point: re.Match[str], today: datetime.date, tense: Tense) -> DateInterval | None:
    offset_in_week = WEEKDAYS.index(point["weekday"].lower()) - today.weekday()
    if (week_shift := _parse_shift(point["week_shift"])) is not None:
        return _get_day(today, offset_in_week + week_shift * DAYS_PER_WEEK)
    days_ago = -offset_in_week % DAYS_PER_WEEK
    days_ahead = offset_in_week % DAYS_PER_WEEK
    shift = _parse_shift(point["weekday_shift"])
    if shift == -1:
        return _get_day(today, -days_ago if days_ago > 1 else -days_ago - DAYS_PER_WEEK)
    if shift == 1:
        return _get_day(today, offset_in_week + DAYS_PER_WEEK) if offset_in_week <= 0 else None
    if offset_in_week == 0:
        return _get_day(today, 0)
    # A distance of six days is more often a publication date that is off by one.
    if tense is Tense.PAST and days_ahead > 1:
        return _get_day(today, -days_ago)
    if tense is Tense.FUTURE and days_ago > 1:
        return _get_day(today, days_ahead)
    return None


def _resolve_shifted_unit(unit: str, shift: int | None, today: datetime.date, tense: Tense) -> DateInterval | None:
    """Resolve an expression such as "last week" or "this morning"."""
    if shift is None:
        return None
    match unit:
        case "year":
            return DateInterval.from_year(today.year + shift)
        case "month":
            return DateInterval.from_month(today.year, today.month + shift)
        case "week":
            # On a Sunday, writers disagree on whether the week ends or begins.
            is_sunday = today.weekday() == calendar.SUNDAY
            if is_sunday and (shift == -1 or (shift == 0 and tense is not Tense.PAST)):
                shift += 1
            return DateInterval.from_week(add_days(today, shift * DAYS_PER_WEEK))
        case "weekend":
            return _resolve_weekend(shift, today, tense)
        case "night":
            return _get_day(today, -1) if shift == -1 else None
        case _:
            return _get_day(today, 0) if shift == 0 else None


def _resolve_weekend(shift: int, today: datetime.date, tense: Tense) -> DateInterval | None:
    saturday = add_days(today, calendar.SATURDAY - today.weekday())
    if saturday <= today:
        if shift != 0:
            return None
    elif tense is Tense.PAST and shift <= 0:
        saturday = add_days(saturday, -DAYS_PER_WEEK)
    elif tense is not Tense.FUTURE or shift == 1:
        return None
    return DateInterval(saturday, add_days(saturday, 1), "period")


def _resolve_time_ago(count_text: str, unit: str, today: datetime.date) -> DateInterval:
    count = int(count_text) if count_text.isdecimal() else max(COUNT_WORDS.index(count_text), 1)
    match unit:
        case "year":
            return DateInterval.from_year(today.year - count)
        case "month":
            return DateInterval.from_month(today.year, today.month - count)
        case "week":
            day = add_days(today, -count * DAYS_PER_WEEK)
            return DateInterval(add_days(day, -WEEKS_AGO_MARGIN_DAYS), add_days(day, WEEKS_AGO_MARGIN_DAYS), "period")
        case _:
            return _get_day(today, -count)
