import datetime

import pytest

from cdecr.models.events.dates.expressions import find_expressions
from cdecr.models.events.dates.resolution import Tense, resolve_expression
from tests.models.events.dates.helpers import WEDNESDAY

PAST = Tense.PAST
FUTURE = Tense.FUTURE
UNKNOWN = Tense.UNKNOWN


def resolve_text(text, today, tense):
    [expression] = find_expressions(text)
    interval = resolve_expression(expression, today, tense)
    return interval and f"{interval.format_iso()} {interval.precision}"


@pytest.mark.parametrize(
    ("text", "tense", "expected"),
    [
        ("Monday", PAST, "2020-05-25 day"),
        ("Monday", FUTURE, "2020-06-01 day"),
        ("Monday", UNKNOWN, None),
        ("Wednesday night", UNKNOWN, "2020-05-27 day"),
        ("Thursday", PAST, None),
        ("Tuesday", FUTURE, None),
        ("last Friday", UNKNOWN, "2020-05-22 day"),
        ("last Wednesday", PAST, "2020-05-20 day"),
        ("next Monday", UNKNOWN, "2020-06-01 day"),
        ("next Friday", FUTURE, None),
        ("Monday of last week", PAST, "2020-05-18 day"),
        ("yesterday", PAST, "2020-05-26 day"),
        ("today", UNKNOWN, None),
        ("last night", PAST, "2020-05-26 day"),
        ("last week", PAST, "2020-05-18/2020-05-24 week"),
        ("over the weekend", PAST, "2020-05-23/2020-05-24 period"),
        ("this weekend", FUTURE, "2020-05-30/2020-05-31 period"),
        ("next month", FUTURE, "2020-06 month"),
        ("last year", PAST, "2019 year"),
        ("May 25", PAST, "2020-05-25 day"),
        ("the 3rd of December", PAST, "2019-12-03 day"),
        ("Jan. 9", FUTURE, "2021-01-09 day"),
        ("June 9", PAST, None),
        ("November", UNKNOWN, None),
        ("last May", PAST, "2019-05 month"),
        ("March of last year", PAST, "2019-03 month"),
        ("March that year", PAST, None),
        ("Sept. 11", PAST, None),
        ("Sept. 11, 2001", PAST, "2001-09-11 day"),
        ("February 30, 2019", PAST, None),
        ("three days ago", PAST, "2020-05-24 day"),
        ("two weeks ago", PAST, "2020-05-09/2020-05-17 period"),
        ("six months ago", PAST, "2019-11 month"),
        ("two years ago", PAST, "2018 year"),
        ("1992", PAST, "1992 year"),
        ("1960s", PAST, "1960-01-01/1969-12-31 period"),
        ("2007-09", PAST, "2007-01-01/2009-12-31 period"),
        ("May 3-5", PAST, "2020-05-03/2020-05-05 period"),
        ("from November to February 2016", PAST, "2015-11-01/2016-02-29 period"),
        ("between 1990 and 1992", PAST, "1990-01-01/1992-12-31 period"),
        ("from Friday to Monday", PAST, "2020-05-22/2020-05-25 period"),
        ("from 1992 to 1990", PAST, None),
    ],
)
def test_resolve_expression(text, tense, expected):
    assert resolve_text(text, WEDNESDAY, tense) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Monday", None), ("May 25", None), ("25 May 1992", "1992-05-25 day"), ("1992-05-25", "1992-05-25 day")],
)
def test_resolve_without_publication_date(text, expected):
    assert resolve_text(text, None, PAST) == expected


@pytest.mark.parametrize(("text", "today"), [("last year", datetime.date.min), ("tomorrow", datetime.date.max)])
def test_resolve_outside_calendar_range(text, today):
    assert resolve_text(text, today, UNKNOWN) is None


@pytest.mark.parametrize("text", ["It cost $1992.", "It fell in the last year.", "A Feb. 20-dated memo", "Mayor Day"])
def test_find_expressions_rejects_other_words(text):
    assert find_expressions(text) == []
