import datetime

import pytest

from cdecr.models.events.dates.datelines import find_publication_date


@pytest.mark.parametrize(
    "line",
    [
        "Published: May 27, 2020",
        "Updated 10:24 AM EST, Wed 27 May 2020",
        "By Ida Ames May 27th, 2020",
        "TOLMAR, May 27, 2020 - The mill closed.",
        "2020-05-27\nThe mill closed.",
    ],
)
def test_find_publication_date(line):
    assert find_publication_date(["Mill closes", line]) == datetime.date(2020, 5, 27)


@pytest.mark.parametrize("line", ["Remembering May 27, 2020", "It closed on May 27, 2020.", "May 2020", "03/04/2020"])
def test_other_line_is_no_dateline(line):
    assert find_publication_date([line]) is None
