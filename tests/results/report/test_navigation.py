import pytest
from playwright.sync_api import expect

from tests.results.report.helpers import make_large_result, make_news_result


@pytest.mark.parametrize(
    "focus_action",
    [
        lambda page: None,
        lambda page: page.locator("#list h1").click(),
        lambda page: page.get_by_role("link", name="Overview").click(),
        lambda page: page.get_by_role("searchbox").press("Escape"),
    ],
    ids=["load", "background", "toolbar", "escape"],
)
def test_arrow_keys_work_without_tab(open_report, focus_action):
    page = open_report(make_news_result())
    focus_action(page)
    page.keyboard.press("ArrowDown")
    expect(page.locator("#list .event").nth(1)).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".mention-row").first).to_be_focused()


def test_arrow_keys_scroll_article(open_report):
    page = open_report(make_news_result(), "#article=late")
    page.keyboard.press("ArrowDown")
    assert page.locator("#detail").evaluate("pane => pane.scrollTop") > 0


@pytest.mark.parametrize(
    ("route", "pane", "expected_href"),
    [
        ("#story=d190", "#sidebar", "#story=d190"),
        ("#story=big&article=d15", "#list", None),
        ("#story=big&event=151", "#list", None),
        ("#article=d150", "#list", None),
        ("#search=happened&event=301", "#list", None),
        ("#view=timeline&event=301", "#list", None),
        ("#event=all&row=300", "#detail", "#event=all&article=d150&mention=0"),
    ],
)
def test_selected_row_is_visible_after_load(open_report, route, pane, expected_href):
    page = open_report(make_large_result(200, 2), route)
    row = page.locator(f"{pane} .row[aria-current]")
    expect(row).to_have_attribute("href", expected_href or route)
    expect(row).to_be_in_viewport()


def test_selected_row_is_visible_after_reload_on_narrow_viewport(open_report):
    page = open_report(make_large_result(200, 2), "#story=big&event=151", 360)
    page.reload()
    page.get_by_text("Back to the list").click()
    expect(page.locator("#list .row[href$='event=151']")).to_be_in_viewport()


def test_previous_button_reaches_first_item(open_report):
    page = open_report(make_large_result(105, 1), "#event=all&row=100")
    for remaining_count in [90, 60, 30]:
        page.locator("#detail").get_by_role("button", name=f"Show previous ({remaining_count} left)").click()
    expect(page.locator(".byline .label")).to_have_text([f"d{index}" for index in range(105)])


def test_first_row_of_window_has_byline(open_report):
    result = make_large_result(1, 200)
    result.mentions["cluster_id"] = "all"
    page = open_report(result, "#event=all&row=150")
    expect(page.locator(".mention-row")).to_have_count(20)
    expect(page.locator(".byline .label")).to_have_text(["d0"])
