"""The date in a dateline of a web page, a feed entry or a Nexis article."""

import datetime

from cdecr.data.dates import parse_date


def parse_dateline(dateline: str) -> datetime.date | None:
    """Return the date in `dateline`, or None if it is incomplete or ambiguous. A bare number must be YYYYMMDD."""
    dateline = dateline.strip()
    if dateline.isdecimal() and len(dateline) != len("YYYYMMDD"):
        return None
    try:
        return parse_date(dateline)
    except ValueError:
        return None
