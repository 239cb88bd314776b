import datetime

import pandas as pd
import pytest

from cdecr.data.dates import parse_date, parse_dates
from cdecr.errors import InputError


def parse_column(*cells, order=None):
    """Return each of `cells` as an ISO date or None."""
    dates = parse_dates({f"row {row_number}": cell for row_number, cell in enumerate(cells, 1)}, order)
    return [date and date.isoformat() for date in dates.values()]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-15", "2024/3/15", "2024-03-15T23:30:00-05:00", "20240315", "20240315T103000Z", "2024年3月15日"),
        *("15.03.2024", "3/15/24 10:30 PM", "03/15/2024 10.30", "15-Mar-24", "March 15th, 2024 at 5 p.m. ET"),
        *("Fri, 15 Mar 2024 23:30:00 GMT", 20240315, 45366, 1710504000, 1710504000000, datetime.date(2024, 3, 15)),
        pd.Timestamp("2024-03-15 23:30", tz="-05:00"),
        *(
            "March 15, 2024 Friday, Final Edition",
            "Published: 15 March 2024, page 12",
            "Fri Mar 15 23:30:00 +0000 2024",
        ),
        *("the 15th of March, 2024", "2024-03-15 (market edition)", "15 Mar 24 10:00 -2000", "2024 Mar 15"),
        *("2024031512", "202403151230", "20240315123000", 20240315.0, 1.710504e18, 1710504000000000, "45366.5"),
    ],
)
def test_parse_dates_accepts_common_formats(cell):
    assert parse_column(cell) == ["2024-03-15"]
    assert parse_date(cell) == datetime.date(2024, 3, 15)


@pytest.mark.parametrize("cell", ["15 Mar 65", "15-Mar-65", "3/15/65", "15.03.65", "65-03-15", -151_459_200_000])
def test_past_date_is_not_read_as_future(cell):
    assert parse_column(cell) == ["1965-03-15"]


def test_column_decides_between_timestamp_and_compact_date():
    assert parse_column("1931031512") == ["1931-03-15"]
    assert parse_column("1931031512", "1930384800") == ["2031-03-11", "2031-03-04"]


def test_two_digit_year_follows_order():
    assert parse_column("24-03-15", order="year") == ["2024-03-15"]
    assert parse_column("24/3/15", order="year") == parse_column("15/3/24") == ["2024-03-15"]
    assert parse_column("24-03-15", order="day") == ["2015-03-24"]
    assert parse_column("24-03-15", "24/03/2015") == ["2015-03-24", "2015-03-24"]
    with pytest.raises(ValueError, match="ambiguous"):
        parse_date("24-03-15")


@pytest.mark.parametrize(
    "cell", ["5551234567", "2403151230", "17105040000", "150320241230", "9710504000000", "99999", "March 14-15, 2031"]
)
def test_implausible_number_raises(cell):
    with pytest.raises(InputError, match="is not a date"):
        parse_column(cell)


def test_order_comes_from_column_or_option():
    assert parse_column("01/02/2024", "13/02/2024", " ", "N/A", None) == ["2024-02-01", "2024-02-13", None, None, None]
    assert parse_column("01/02/2024", "02/13/2024") == ["2024-01-02", "2024-02-13"]
    assert parse_column("01/02/2024", "2024/01/02", order="day") == ["2024-02-01", "2024-01-02"]
    assert parse_column("02/02/2024") == ["2024-02-02"]


@pytest.mark.parametrize(
    ("cells", "order", "pattern"),
    [
        (["2024-03-15", "01/02/2024"], None, "row 2: .* may be 2024-02-01 or 2024-01-02. Pass --day-first or --month"),
        (["13/02/2024", "02/13/2024"], None, "row 2: .* has the month first, but row 1 has the day first"),
        (["13/02/2024"], "month", "row 1: .* has the day first, but --month-first was given"),
    ],
)
def test_ambiguous_or_conflicting_order_raises(cells, order, pattern):
    with pytest.raises(InputError, match=pattern):
        parse_column(*cells, order=order)


@pytest.mark.parametrize("cell", ["2024", "March 2024", "15 March", "30/02/2024", "13/13/2024", "010203", "today", [1]])
def test_incomplete_or_invalid_date_raises(cell):
    with pytest.raises(InputError, match=r"row 1: .* is not a date .* --date-column"):
        parse_column(cell)
