"""Parsing of dates in any of the common formats. Files, records, DataFrames and `Article` all use this module."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from dateutil import parser  # type: ignore[import-untyped]

from cdecr.errors import InputError

DateOrder = Literal["day", "month", "year"]  # the first component of a date such as 01/02/03
DATE_ORDERS: tuple[DateOrder, ...] = ("day", "month", "year")
MAX_YEARS_AHEAD = 5  # a two-digit year, a timestamp or a serial number is never read as a later date

_MAX_DATE_CHARACTERS = 200
_MISSING_VALUES = {"", "-", "na", "<na>", "n/a", "#n/a", "nan", "nat", "none", "null", "unknown"}
_YEAR_FIRST = re.compile(r"(?<![\d/.-])(\d{4})[-/. 年]+(\d\d?)[-/. 月]+(\d\d?)(?!\d)")
_THREE_NUMBERS = re.compile(r"(?<![\d:])(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)(?![\d:])")
_COMPACT_DATE = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:(?:[01]\d|2[0-3])(?:[0-5]\d){0,2}|\.0+|[T ].*)?")
_NUMBER = re.compile(r"(-?\d{5,19})(?:[.,]\d+)?")
_FULL_YEAR = re.compile(r"(?<![\d+])(?<!:\d\d-)(?<! -)(?:1[89]|20)\d\d(?!\d)")  # not a UTC offset
_MONTH = (
    r"(?<![^\W\d_])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![^\W\d_])"
)
_MONTH_NAME = re.compile(_MONTH, re.IGNORECASE)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE_PHRASE = re.compile(
    rf"(?:(?<![\d:-]){_DAY} (?:of )?{_MONTH}\.?|{_MONTH}\.? {_DAY}),? \d{{4}}(?!\d)", re.IGNORECASE
)

_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_UNIX_EPOCH = datetime.date(1970, 1, 1)
_MILLISECONDS_PER_DAY = 86_400_000
_MIN_MILLISECONDS = 400_000_000_000  # September 1982. A smaller number of 12 digits may be DDMMYYYYHHMM.
_UNITS_PER_DAY_BY_DIGIT_COUNT = {9: 86_400, 10: 86_400, 16: 86_400 * 10**6, 19: 86_400 * 10**9}

type _Candidates = dict[DateOrder, datetime.date]  # the valid interpretations of one cell


class _ParserInfo(parser.parserinfo):  # type: ignore[misc]
    """Replaces dateutil's window for two-digit years, which reaches 50 years into the future."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if century_specified or year >= 100 else _expand_year(year)


def parse_date(cell: object) -> datetime.date | None:
    """Parse `cell` without the evidence of a column. An invalid or ambiguous date raises a `ValueError`."""
    candidates = _parse_cell(_convert_to_text(cell))
    if len(set(candidates.values())) > 1:
        raise ValueError(f"{_describe_ambiguity(cell, candidates)}. Write YYYY-MM-DD")
    return next(iter(candidates.values()), None)


def parse_dates(
    cells: Mapping[str, object], order: DateOrder | None, *, is_api: bool = False
) -> dict[str, datetime.date | None]:
    """Parse the `cells` of one column, which are keyed by location, as is the result.

    If `order` is None, each cell excludes the orders in which it is invalid, for the whole column. With
    `is_api`, errors name the Python parameters instead of the command line's options.

    Raises:
        InputError: If a date is invalid, remains ambiguous, or contradicts `order` or another cell.
    """
    texts = {location: _convert_to_text(cell) for location, cell in cells.items()}
    column_option = "date_column" if is_api else "--date-column"
    order_option = "date_order={!r}" if is_api else "--{}-first"
    prefer_timestamp = any(map(_is_only_unix_seconds, texts.values()))
    candidates_by_location = {}
    for location, text in texts.items():
        try:
            candidates_by_location[location] = _parse_cell(text, order, prefer_timestamp)
        except ValueError as error:
            raise InputError(
                f"{location}: {error}. Write YYYY-MM-DD, leave the cell empty, or select another column with "
                f"{column_option}."
            ) from error

    orders = _infer_orders(candidates_by_location, texts, order, order_option)
    dates = {}
    for location, all_candidates in candidates_by_location.items():
        candidates = {key: date for key, date in all_candidates.items() if key in orders}
        if len(set(candidates.values())) > 1:
            options = " or ".join(map(order_option.format, candidates))
            raise InputError(
                f"{location}: {_describe_ambiguity(texts[location], candidates)}. Pass {options}, or write YYYY-MM-DD."
            )
        dates[location] = next(iter(candidates.values()), None)
    return dates


def is_valid_date(cell: object) -> bool:
    """Return whether `cell` is a date in at least one order, or a missing value."""
    try:
        _parse_cell(_convert_to_text(cell))
    except ValueError:
        return False
    return True


def _infer_orders(
    candidates_by_location: Mapping[str, _Candidates],
    texts: Mapping[str, str],
    order: DateOrder | None,
    order_option: str,
) -> list[DateOrder]:
    """Return the orders in which all cells are valid. `order`, if it is given, is the only one considered.

    `order_option` is the format string of the option that sets an order, for errors.
    """
    orders = list(DATE_ORDERS) if order is None else [order]
    evidence = f"{order_option.format(order)} was given"
    for location, candidates in candidates_by_location.items():
        if not candidates:
            continue
        remaining_orders = [key for key in orders if key in candidates]
        if not remaining_orders:
            raise InputError(
                f"{location}: the date {texts[location]!r} has the {' or '.join(candidates)} first, but {evidence}. "
                "Use one order throughout, or YYYY-MM-DD."
            )
        if remaining_orders != orders:
            orders = remaining_orders
            evidence = f"{location} has the {' or '.join(orders)} first"
    return orders


def _describe_ambiguity(cell: object, candidates: _Candidates) -> str:
    return f"the date {cell!r} is ambiguous: it may be {' or '.join(map(str, dict.fromkeys(candidates.values())))}"


def _convert_to_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(str(cell).split())


def _parse_cell(text: str, order: DateOrder | None = None, prefer_timestamp: bool = False) -> _Candidates:
    """Return no candidates for a missing value. `prefer_timestamp` decides between Unix seconds and YYYYMMDDHH."""
    if text.casefold() in _MISSING_VALUES:
        return {}
    text = text[:_MAX_DATE_CHARACTERS]
    try:
        if match := _YEAR_FIRST.search(text):
            date = datetime.date(*map(int, match.groups()))
        elif _MONTH_NAME.search(text):
            date = _parse_date_with_month_name(text)
        elif match := _THREE_NUMBERS.search(text):
            return _parse_three_numbers(match[1], match[2], match[3], order)
        else:
            date = _parse_digits(text, prefer_timestamp)
    except (ValueError, ArithmeticError) as error:
        raise ValueError(f"{text[:40]!r} is not a date with a year, a month and a day") from error
    return dict.fromkeys(DATE_ORDERS, date)


def _parse_three_numbers(first: str, second: str, third: str, requested_order: DateOrder | None) -> _Candidates:
    """Year-first dates are zero-padded, so `15/3/24` has the year last unless `requested_order` is `year`."""
    last_year = int(third) if len(third) == 4 else _expand_year(int(third))
    components: dict[DateOrder, tuple[int, int, int]] = {
        "day": (last_year, int(second), int(first)),
        "month": (last_year, int(first), int(second)),
    }
    if len(first) == len(second) == len(third) == 2 or (requested_order == "year" and len(third) == 2):
        components["year"] = (_expand_year(int(first)), int(second), int(third))
    candidates = {}
    for order, (year, month, day) in components.items():
        with suppress(ValueError):
            candidates[order] = datetime.date(year, month, day)
    if not candidates:
        raise ValueError("the numbers are invalid in every order")
    return candidates


def _parse_date_with_month_name(text: str) -> datetime.date:
    """Parse `text`. The time and its zone are ignored, and so are any words around a date with a four-digit year."""
    if phrase := _DATE_PHRASE.search(text):
        text = phrase[0]
    # dateutil fills missing components from `default`. Equal results for two defaults show that none is missing.
    defaults = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 20)
    dates: set[datetime.date] = {
        parser.parse(text, _ParserInfo(), default=default, ignoretz=True).date() for default in defaults
    }
    if len(dates) > 1:
        raise ValueError("the year, the month or the day is missing")
    [date] = dates
    full_years = _FULL_YEAR.findall(text)
    if full_years and str(date.year) not in full_years:  # dateutil reads `March 14-15, 2031` as 2015-03-14 20:31
        raise ValueError("another number was read as the year")
    return date


def _parse_digits(text: str, prefer_timestamp: bool) -> datetime.date:
    """Parse YYYYMMDD with an optional time, a spreadsheet's serial number, or a Unix timestamp."""
    if prefer_timestamp and len(text) == 10:
        with suppress(ValueError):
            return _parse_number(text)
    return _parse_compact_date(text) or _parse_number(text)


def _parse_compact_date(text: str) -> datetime.date | None:
    if match := _COMPACT_DATE.fullmatch(text):
        with suppress(ValueError):
            return datetime.date(*map(int, match.groups()))
    return None


def _parse_number(text: str) -> datetime.date:
    match = _NUMBER.fullmatch(text)
    if match is None:
        raise ValueError("the text is not a number")
    number = int(match[1])
    digit_count = len(match[1])
    is_midnight = number != 0 and number % _MILLISECONDS_PER_DAY == 0  # as pandas writes a date in JSON
    if number > 0 and digit_count == 5:
        date = _SPREADSHEET_EPOCH + datetime.timedelta(days=number)
    elif number > 0 and digit_count in _UNITS_PER_DAY_BY_DIGIT_COUNT:
        date = _UNIX_EPOCH + datetime.timedelta(days=number // _UNITS_PER_DAY_BY_DIGIT_COUNT[digit_count])
    elif number >= _MIN_MILLISECONDS or is_midnight:
        date = _UNIX_EPOCH + datetime.timedelta(days=number // _MILLISECONDS_PER_DAY)
    else:
        raise ValueError("the number has no known unit")
    if date.year > _get_max_year():
        raise ValueError("the date is too far in the future")
    return date


def _is_only_unix_seconds(text: str) -> bool:
    """Return whether `text` has ten digits, and is valid as a timestamp but not as YYYYMMDDHH."""
    return len(text) == 10 and text.isdecimal() and _parse_compact_date(text) is None and is_valid_date(text)


def _expand_year(two_digit_year: int) -> int:
    """Return the latest year up to `_get_max_year()` that ends in `two_digit_year`."""
    max_year = _get_max_year()
    return max_year - (max_year - two_digit_year) % 100


def _get_max_year() -> int:
    return datetime.date.today().year + MAX_YEARS_AHEAD
