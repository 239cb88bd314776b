from playwright.sync_api import expect

from tests.results.report.helpers import (
    MARKUP_TEXT,
    add_entity_chains,
    has_horizontal_overflow,
    make_news_result,
    make_result,
)


def make_entity_result():
    return add_entity_chains(make_news_result(), [("late", "the blaze"), ("early", "Police"), ("late", "Rusk", "He")])


def test_article_lists_entities_by_mention_count(open_report):
    page = open_report(make_entity_result(), "#article=late")
    expect(page.locator(".entity .label")).to_have_text(["Rusk", "the blaze"])
    expect(page.locator(".entity .count")).to_have_text(["2", "1"])
    expect(page.locator("#detail .heading .metadata")).to_contain_text("3 event mentions2 entities")
    page.evaluate("location.hash = '#article=lone&entity=n1'")
    expect(page.locator("#detail h1")).to_have_text("River floods Marsh Lane")
    expect(page.locator("#detail [aria-label=Entities], .entity-mention")).to_have_count(0)


def test_selected_entity_is_highlighted_and_scrolled_into_view(open_report):
    page = open_report(make_entity_result(), "#article=late")
    for _ in range(2):
        page.locator(".entity").first.click()
        expect(page.locator(".entity-mention")).to_have_text(["Rusk", "He"])
        expect(page.locator(".entity-mention").first).to_be_in_viewport()
        for key in ["ArrowDown", "Enter"]:
            page.keyboard.press(key)
        expect(page.locator(".entity-mention")).to_have_text(["the ", "blaze"])
        expect(page.locator(".entity-mention").first).to_be_in_viewport()
    page.locator(".entity[aria-current]").click()
    expect(page.locator(".entity-mention")).to_have_count(0)


def test_entity_spans_overlap_events_and_search_matches(open_report):
    text = "🔥 The 𠮷 mill fire spread."
    result = make_result([("one", "s", "One", None, text)], [("one", "fire", "a"), ("one", "spread", "b")])
    result = add_entity_chains(result, [("one", "𠮷 mill"), ("one", "The 𠮷 mill fire", "fire")])
    page = open_report(result, "#search=mill&article=one&entity=n2")
    expect(page.locator(".entity-mention")).to_have_text(["The 𠮷 ", "mill", " ", "fire"])
    expect(page.locator(".text .mention")).to_have_text(["fire", "spread"])
    expect(page.locator(".text .match")).to_have_text(["mill"])
    assert page.locator(".text").text_content() == text


def test_entities_without_events_are_reachable_and_escaped(open_report):
    documents = [("one", "s1", "One", None, "All is calm."), ("two", "s2", "Two", None, MARKUP_TEXT)]
    page = open_report(add_entity_chains(make_result(documents, []), [("two", MARKUP_TEXT)]), width=360)
    expect(page.locator(".totals dd")).to_have_text(["0", "0", "0", "1"])
    page.get_by_text("All articles").click()
    page.locator("#list").get_by_text("1 entity").click()
    page.locator(".entity").click()
    expect(page.locator(".entity .label, .entity-mention")).to_have_text([MARKUP_TEXT, MARKUP_TEXT])
    expect(page.locator("img, main script")).to_have_count(0)
    assert not has_horizontal_overflow(page)


def test_first_page_includes_selected_entity(open_report):
    names = [f"P{index:02}" for index in range(60)]
    result = make_result([("one", "s", "One", None, " ".join(names))], [])
    page = open_report(add_entity_chains(result, [("one", name) for name in names]))
    expect(page.locator(".entity")).to_have_count(10)
    page.locator("#detail .show-more").click()
    page.locator(".entity").nth(24).click()
    expect(page.locator(".entity[aria-current] .label, .entity-mention")).to_have_text(["P24", "P24"])
