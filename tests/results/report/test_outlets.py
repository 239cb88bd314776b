from playwright.sync_api import expect

from tests.results.report.helpers import (
    MARKUP_TEXT,
    find_labels,
    make_coverage_result,
    make_large_result,
    make_news_result,
    set_route,
)


def read_cell_states(page):
    return page.locator(".grid-row").evaluate_all(
        "rows => rows.map(row => [...row.querySelectorAll('.marker')].map(marker => marker.classList[1]))"
    )


def test_grid_shows_who_missed_what(open_report):
    page = open_report(make_coverage_result(), "#view=outlets")
    expect(page.locator(".outlet")).to_have_text(["Radio", "Courier", "Herald", "Wire"])
    expect(page.locator(".grid-row .label")).to_have_text(["storm", "strike", "rose"])
    assert read_cell_states(page) == [
        ["covered", "covered", "covered", "covered"],
        ["covered", "covered", "covered", "absent"],
        ["covered", "absent", "covered", "missed"],
    ]
    page.locator(".outlet").last.click()
    expect(find_labels(page, "Shared events that Wire missed")).to_have_text(["rose"])
    page.locator(".grid-row").click()
    expect(page.locator(".outlets dd")).to_have_text(["Herald, Radio", "Wire"])


def test_mention_in_other_story_is_not_missed(open_report):
    page = open_report(make_coverage_result(), "#story=port&view=outlets")
    expect(page.locator(".outlet")).to_have_text(["Courier", "Herald", "Radio"])
    assert read_cell_states(page) == [["covered", "covered", "covered"], ["covered", "covered", "external"]]


def test_grid_pages_columns_and_keeps_labels_visible(open_report):
    result = make_large_result(40, 1)
    result.documents["source"] = [None, MARKUP_TEXT, *result.documents.doc_id[2:]]
    page = open_report(result, "#view=outlets", 360)
    expect(page.locator(".outlet").first).to_have_text(MARKUP_TEXT)
    expect(page.locator("#list")).to_contain_text("Not counted: 1 article without an outlet.")
    page.locator(".cell").nth(29).scroll_into_view_if_needed()
    expect(page.locator(".grid-row .label")).to_be_in_viewport(ratio=1)
    page.get_by_text("Next outlets").click()
    expect(page.locator(".outlet")).to_have_count(9)


def test_grid_without_outlets(open_report):
    page = open_report(make_news_result(), "#view=outlets")
    expect(page.locator("#list")).to_contain_text("--source-column")
    set_route(page, "#view=outlets&missed=gone")
    expect(page.locator("#list")).to_contain_text("This report has no outlet “gone”.")
