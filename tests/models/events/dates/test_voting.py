import datetime
from itertools import permutations

import pytest

from cdecr.models.events.dates.intervals import DateInterval
from cdecr.models.events.dates.voting import select_interval

MONDAY = DateInterval.from_day(datetime.date(2020, 5, 25))
TUESDAY = DateInterval.from_day(datetime.date(2020, 5, 26))
OTHER_DAYS = [DateInterval.from_day(datetime.date(2020, 5, day)) for day in (27, 28, 29)]
MAY = DateInterval.from_month(2020, 5)
YEAR = DateInterval.from_year(2020)


@pytest.mark.parametrize(
    ("votes", "expected"),
    [
        pytest.param([], None, id="empty"),
        pytest.param([MONDAY, MAY, YEAR], MONDAY, id="coarser-supports-finer"),
        pytest.param([MONDAY, MONDAY, TUESDAY], MONDAY, id="majority"),
        pytest.param([MONDAY, TUESDAY], None, id="tie"),
        pytest.param([MONDAY, TUESDAY, MAY, YEAR], MAY, id="tie-selects-coarser"),
        pytest.param([MONDAY, MONDAY, MONDAY, TUESDAY, TUESDAY], None, id="low-agreement"),
        pytest.param([MONDAY, MONDAY, MAY, *OTHER_DAYS], MONDAY, id="scattered-rivals"),
        pytest.param([MONDAY, MONDAY, *OTHER_DAYS], None, id="scattered-majority"),
    ],
)
def test_select_interval_in_any_order(votes, expected):
    assert {select_interval(ordering) for ordering in permutations(votes)} == {expected}
