from playwright.sync_api import expect

from tests.results.report.helpers import find_labels, make_coverage_result


def test_story_counts_and_ranks_within_its_articles(open_report):
    page = open_report(make_coverage_result(), "#story=port")
    expect(page.locator("#list .heading")).to_contain_text("3 articles3 outlets2 shared events")
    expect(find_labels(page, "Shared events")).to_have_text(["strike", "storm"])
    expect(page.locator("#list .coverage")).to_have_text(["3 articles", "2 articles+2 elsewhere"])
    expect(page.locator("#list .event .metadata").last).to_have_text("2 outlets2 mentions")
    for section_name, expected in [
        ("Events shared only with other stories", ["rose"]),
        ("Events in one article", ["Talks", "lockout"]),
    ]:
        page.get_by_text(section_name).click()
        expect(find_labels(page, section_name)).to_have_text(expected)


def test_event_lists_other_stories_apart(open_report):
    page = open_report(make_coverage_result(), "#story=port&event=storm")
    expect(page.locator("#detail .heading")).to_contain_text("2 articles of this story2 mentions")
    expect(page.get_by_label("Mentions", exact=True).locator(".label")).to_have_text(["Port shut", "Dockers out"])
    expect(page.get_by_label("Mentions in other stories").locator(".label")).to_have_text(["Roofs lost", "Clearing up"])


def test_story_link_keeps_selected_tab(open_report):
    page = open_report(make_coverage_result(), "#view=outlets")
    page.locator("#sidebar .row").first.click()
    expect(page.locator("#list h1")).to_have_text("Port shut")
    expect(page.locator(".tabs [aria-current]")).to_have_text("Outlets")
