from dataclasses import replace

from playwright.sync_api import expect

from cdecr.data.schemas import CHANGES
from cdecr.results.id_history import ALIASES
from tests.results.report.helpers import find_labels, make_linked_result, set_route


def make_updated_result():
    changes = [
        ("event", "e9", "grew", None, "shut", 1, 2),
        ("event", "e1", "merged", "e9", "The closure", 1, 0),
        ("event", "e4", "split", "e3", "resigned", 0, 1),
        ("event", "e5", "new", None, "storm", 0, 1),
        ("event", "e6", "removed", None, "An advert", 2, 0),
        ("event", "e7", "new", None, "Deleted by an edit", 0, 1),
        ("story", "weather", "new", None, "Roofs lost", 0, 1),
        ("entity", "x2", "grew", None, "Tolmar", 2, 2),
    ]
    aliases = [("event", "e1", "e9"), ("event", "e8", "e7"), ("story", "dock", "port"), ("entity", "x1", "x7")]
    return replace(make_linked_result(), changes=CHANGES.build_frame(changes), aliases=ALIASES.build_frame(aliases))


def test_badges_describe_changes(open_report):
    page = open_report(make_updated_result())
    expect(page.locator("#sidebar .badge")).to_have_text(["new"])
    expect(page.locator("#list .badge")).to_have_text(["+1 article", "merged"])
    expect(page.locator(".changes")).to_contain_text("merged with “The closure”")
    set_route(page, "#event=e4")
    page.locator(".changes").get_by_role("link", name="sued").click()
    expect(page.locator("#detail h1")).to_have_text("sued")
    expect(page.locator(".changes")).to_have_count(0)


def test_filter_applies_to_all_tabs_and_stories(open_report):
    page = open_report(make_updated_result())
    expect(page.locator(".change-filter")).to_contain_text("3 events changed")
    page.get_by_role("link", name="Show only changes").click()
    expect(page.locator("#sidebar .label")).to_have_text(["Roofs lost"])
    for section_name, expected in [
        ("Events in one article", ["resigned", "storm"]),
        ("Merged or removed events", ["An advert", "The closure"]),
    ]:
        page.get_by_text(section_name).click()
        expect(find_labels(page, section_name)).to_have_text(expected)
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator("#list .label")).to_have_text(["shut", "resigned", "storm"])
    page.get_by_role("link", name="Entities").click()
    expect(page.locator("#list .label, #list .badge")).to_have_text(["Tolmar", "more mentions"])
    page.locator("#sidebar .row").click()
    expect(page.locator("#list h1")).to_have_text("Roofs lost")
    expect(page.locator("#list .label")).to_have_text(["Tolmar"])
    page.get_by_role("link", name="Show everything").click()
    expect(page.locator("#list .label")).to_have_text(["Ada Rusk", "Tolmar"])


def test_first_result_has_no_filter(open_report):
    page = open_report(make_linked_result(), "#changed=1")
    expect(find_labels(page, "Main events")).to_have_text(["shut"])
    expect(page.locator(".change-filter, .badge")).to_have_count(0)


def test_bookmark_of_merged_id_opens_surviving_one(open_report):
    page = open_report(make_updated_result(), "#story=dock&event=e1")
    expect(page.locator("h1")).to_have_text(["Port shut", "shut"])
    assert page.url.endswith("#story=port&event=e9")
    for route, expected in [("#entity=x1", "Ada Rusk"), ("#event=e8", "no event “e8”"), ("#event=x1", "no event “x1”")]:
        set_route(page, route)
        expect(page.locator("#detail")).to_contain_text(expected)
