from dataclasses import replace

from playwright.sync_api import expect

from tests.results.report.helpers import (
    MARKUP_TEXT,
    add_entity_chains,
    find_labels,
    has_horizontal_overflow,
    make_linked_result,
    set_route,
)


def test_entities_are_ranked_within_scope_and_filtered_by_type(open_report):
    page = open_report(make_linked_result())
    page.get_by_role("link", name="Entities").click()
    expect(find_labels(page, "Entities in several articles")).to_have_text(["Ada Rusk", "Tolmar", "Dockers"])
    expect(page.locator("#list .row[aria-current] .metadata")).to_have_text("person4 events")
    expect(page.locator("#detail h1")).to_have_text("Ada Rusk")
    page.get_by_role("link", name="Other").click()
    expect(page.locator("#list .label")).to_have_text(["the port"])
    page.locator("#sidebar .row").first.click()
    expect(find_labels(page, "Entities in several articles")).to_have_text(["Ada Rusk", "Dockers"])
    expect(page.locator("#list .coverage")).to_have_text(["2 articles+1 elsewhere", "2 articles"])


def test_entity_page_lists_events_by_role_and_date_and_articles(open_report):
    page = open_report(make_linked_result(), "#entity=x7", 360)
    expect(page.locator("#detail .heading")).to_contain_text("3 articles6 mentions4 events")
    expect(page.get_by_label("Events as agent").locator("h3, .label")).to_have_text(
        ["4 May 1992", "fired", "1 Sept 2031", "shut", "Undated", "resigned"]
    )
    expect(page.get_by_label("Events as patient").locator(".label")).to_have_text(["sued"])
    articles = page.locator("#detail").get_by_label("Articles").locator(".label")
    expect(articles).to_have_text(["Dockers out", "Port shut", "Roofs lost"])
    assert not has_horizontal_overflow(page)
    articles.nth(1).click()
    expect(page.locator(".entity-mention")).to_have_text(["Ada Rusk", "She"])
    page.locator(".article-header").get_by_role("link", name="Ada Rusk").click()
    expect(page.locator("#detail h1")).to_have_text("Ada Rusk")
    set_route(page, "#entity=x1")
    expect(page.locator("#detail")).to_contain_text("This report has no entity “x1”.")


def test_most_reported_role_is_first(open_report):
    result = make_linked_result()
    result.participants["role"] = result.participants.role.map({"agent": "patient", "patient": "agent"})
    page = open_report(result, "#entity=x7")
    expect(page.locator("#detail h2")).to_have_text(["Events as patient3", "Events as agent1", "Articles3"])


def test_event_links_to_participants_and_location(open_report):
    result = make_linked_result()
    result.linked_entities["label"] = result.linked_entities.label.replace("Tolmar", MARKUP_TEXT)
    page = open_report(result)
    expect(page.locator(".roles > *")).to_have_text(
        ["Agent", "Ada Rusk", "Patient", "the port", "Location", MARKUP_TEXT]
    )
    page.locator(".roles a").last.click()
    expect(page.locator("#detail h1")).to_have_text(MARKUP_TEXT)
    expect(page.get_by_label("Events as location").locator(".label")).to_have_text(["shut"])
    expect(page.locator("img, main script")).to_have_count(0)


def test_search_finds_entities_by_label_and_mention(open_report):
    page = open_report(make_linked_result())
    for query, expected in [("tolmar", ["Tolmar"]), ("mayor", ["Ada Rusk"]), ("rusk dockers", []), ("ad", [])]:
        set_route(page, f"#search={query}")
        expect(page.locator("#list h1")).to_have_text(query)
        expect(find_labels(page, "Entities")).to_have_text(expected)


def test_linked_input_entity_is_listed_once(open_report):
    result = add_entity_chains(make_linked_result(), [("c", "Rusk"), ("c", "A storm")])
    mentions = result.mentions.assign(entity_id=result.mentions.cluster_id.map({"n1": "x7"}))
    page = open_report(replace(result, mentions=mentions), "#article=c")
    expect(page.locator(".entity")).to_have_text(["Ada Rusk1", "Tolmar1", "A storm1"])
