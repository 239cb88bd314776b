"""Calendar intervals with their precision."""

import calendar
import datetime
from typing import Literal, NamedTuple

type Precision = Literal["day", "week", "month", "year", "period"]

DAYS_PER_WEEK = 7
MONTHS_PER_YEAR = 12


class DateInterval(NamedTuple):
    """The days from `start` to `end`, both inclusive."""

    start: datetime.date
    end: datetime.date
    precision: Precision

    @classmethod
    def from_day(cls, day: datetime.date) -> DateInterval:
        """Return the interval of `day` alone."""
        return cls(day, day, "day")

    @classmethod
    def from_week(cls, day: datetime.date) -> DateInterval:
        """Return the ISO week, from Monday to Sunday, that contains `day`."""
        monday = add_days(day, -day.weekday())
        return cls(monday, add_days(monday, DAYS_PER_WEEK - 1), "week")

    @classmethod
    def from_month(cls, year: int, month: int) -> DateInterval:
        """Return a calendar month. A `month` outside 1 to 12 counts on into the years before or after `year`."""
        year_offset, month_index = divmod(month - 1, MONTHS_PER_YEAR)
        start = datetime.date(year + year_offset, month_index + 1, 1)
        return cls(start, start.replace(day=calendar.monthrange(start.year, start.month)[1]), "month")

    @classmethod
    def from_year(cls, year: int) -> DateInterval:
        """Return the calendar year `year`."""
        return cls(datetime.date(year, 1, 1), datetime.date(year, 12, 31), "year")

    @classmethod
    def from_range(cls, first: DateInterval, last: DateInterval) -> DateInterval | None:
        """Return the period from the start of `first` to the end of `last`, or None unless `last` follows `first`."""
        return cls(first.start, last.end, "period") if first.end < last.start else None

    def contains(self, other: DateInterval) -> bool:
        """Return whether each day of `other` is in this interval."""
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: DateInterval) -> bool:
        """Return whether any day of `other` is in this interval."""
        return self.start <= other.end and other.start <= self.end

    def format_iso(self) -> str:
        """Return ISO 8601 text: 1992, 2020-05, 2020-05-25, or 2020-05-18/2020-05-24 for a week or a period."""
        start_text = self.start.isoformat()
        match self.precision:
            case "year":
                return start_text[: len("YYYY")]
            case "month":
                return start_text[: len("YYYY-MM")]
            case "day":
                return start_text
            case _:
                return f"{start_text}/{self.end.isoformat()}"


def add_days(day: datetime.date, day_count: int) -> datetime.date:
    """Return the date `day_count` days after `day`, or before it if `day_count` is negative."""
    return day + datetime.timedelta(days=day_count)
