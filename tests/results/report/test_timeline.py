import datetime
import re
from dataclasses import replace

import pandas as pd
from playwright.sync_api import expect

from cdecr.data.schemas import EVENT_DATE_COLUMNS
from tests.results.report.helpers import (
    find_labels,
    has_horizontal_overflow,
    make_coverage_result,
    make_date,
    make_large_result,
    set_route,
)


def make_dated_result():
    date = datetime.date
    rows = {
        "strike": ("2031-08-25/2031-08-31", date(2031, 8, 25), date(2031, 8, 31), "week"),
        "rise": ("2031-07", date(2031, 7, 1), date(2031, 7, 31), "month"),
        "talks": ("2031-08-01", date(2031, 8, 1), date(2031, 8, 1), "day"),
        "lockout": ("1992", date(1992, 1, 1), date(1992, 12, 31), "year"),
    }
    columns = list(EVENT_DATE_COLUMNS)
    dates = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    result = make_coverage_result()
    return replace(result, events=result.events.drop(columns=columns).join(dates, on="cluster_id"))


def test_timeline_orders_by_event_date(open_report):
    page = open_report(make_dated_result(), "#view=timeline", 360)
    expect(find_labels(page, "Main events by date")).to_have_text(["lockout", "rose", "Talks", "strike"])
    expect(page.locator("h3")).to_have_text(["1992", "July 2031", "1 Aug 2031", "Week of 25 Aug 2031"])
    expect(find_labels(page, "Undated events")).to_have_text(["storm"])
    assert not has_horizontal_overflow(page)


def test_period_is_shown_in_its_coarsest_unit(open_report):
    date = datetime.date
    periods = [
        (date(1990, 1, 1), date(1999, 12, 31)),
        (date(2031, 3, 1), date(2031, 5, 31)),
        (make_date(1), make_date(3)),
    ]
    result = make_large_result(1, len(periods))
    result.events["event_start"], result.events["event_end"] = zip(*periods, strict=True)
    result.events["event_date_precision"] = "period"
    page = open_report(result, "#view=timeline")
    patterns = [r"^1990\W+1999$", r"^March\W+May 2031$", r"^1\W+3 Sept? 2031$"]
    expect(page.locator("h3")).to_have_text([re.compile(pattern) for pattern in patterns])


def test_histogram_subdivides_dominant_periods(open_report):
    dates = [datetime.date(1992, 4, 29), datetime.date(2031, 8, 31), make_date(1), *[make_date(2)] * 3]
    result = make_large_result(1, len(dates))
    result = replace(
        result, events=result.events.assign(event_start=dates, event_end=dates, event_date_precision="day")
    )
    page = open_report(result, "#view=timeline")
    expect(page.locator(".period-links .count")).to_have_text(["1", "5", "1", "4"])
    expect(page.locator(".period-bar")).to_have_text(["1", "3"])


def test_publication_date_is_never_event_date(open_report):
    page = open_report(make_dated_result(), "#view=timeline&event=storm")
    expect(page.get_by_label("Undated events")).not_to_contain_text("2031")
    expect(page.locator("#detail .heading")).to_contain_text("Published 1")
    expect(page.locator(".event-date")).to_have_count(0)
    set_route(page, "#event=lockout")
    expect(page.locator(".event-date")).to_have_text("Event date: 1992")


def test_period_filters_timeline(open_report):
    page = open_report(make_dated_result(), "#view=timeline")
    page.get_by_label("2031: 3 events").click()
    page.get_by_label("Aug 2031: 2 events").click()
    expect(page.locator("#list .label")).to_have_text(["Talks", "strike"])
    set_route(page, "#view=timeline&period=1992-01")
    expect(page.locator("#list")).to_contain_text("No event has a date in this period.")
    set_route(page, "#view=timeline&period=2031-13")
    expect(page.locator("#list")).to_contain_text("This report has no period “2031-13”.")


def test_story_timeline_has_only_its_events(open_report):
    page = open_report(make_dated_result(), "#story=weather&view=timeline")
    expect(page.locator("#list .label")).to_have_text(["rose", "storm"])


def test_timeline_without_dates(open_report):
    page = open_report(make_coverage_result(), "#view=timeline")
    expect(page.locator("#list")).to_contain_text("No event has a date in the text.")
    expect(find_labels(page, "Undated events")).to_have_count(5)
