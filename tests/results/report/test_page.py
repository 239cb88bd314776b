import re

from playwright.sync_api import expect

from cdecr.data.schemas import EVENTS, RESULT_DOCUMENTS, RESULT_MENTIONS, STORIES
from cdecr.results.report.page import write_report
from cdecr.results.result import Result
from tests.results.report.helpers import (
    MARKUP_TEXT,
    find_labels,
    has_horizontal_overflow,
    make_large_result,
    make_news_result,
    make_result,
)


def test_policy_forbids_external_resources(tmp_path):
    write_report(make_news_result(), tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "default-src 'none'" in html
    assert "unsafe-" not in html
    assert not re.search(r"https?:|@import|url\(", html)


def test_overview_shows_totals_and_top_events(open_report):
    page = open_report(make_news_result())
    expect(page.locator("#list h1")).to_have_text("4 articles in 2 stories")
    expect(page.locator(".totals dd")).to_have_text(["8", "5", "2"])
    expect(page.locator("#sidebar .label")).to_have_text(["Caretaker held", "River floods Marsh Lane"])
    expect(find_labels(page, "Main events")).to_have_text(["The library burned (fire)", "Police arrested a caretaker"])
    expect(page.locator("#detail h1")).to_have_text("The library burned (fire)")


def test_navigation_between_story_event_and_article(open_report):
    page = open_report(make_news_result())
    page.locator("#sidebar .row").first.click()
    expect(find_labels(page, "Articles")).to_have_text(["Fire guts library", "Caretaker held", "blank"])
    expect(find_labels(page, "Events in one article")).to_have_count(0)
    page.get_by_text("Events in one article").click()
    expect(find_labels(page, "Events in one article")).to_have_text(["gutted", "denies"])

    page.locator("#list").get_by_text("The library burned").click()
    expect(page.locator(".sentence mark")).to_have_text(["fire", "blaze", "fire"])
    expect(page.locator(".mention-row").nth(1)).to_have_text(
        re.compile(r"Caretaker held2 Sept? 2031He denies the blaze.87%")
    )
    page.locator(".mention-row").nth(1).click()
    expect(page.locator(".target")).to_have_text("blaze")
    expect(page.locator(".target")).to_be_in_viewport()
    expect(page.locator(".text .mention")).to_have_text(["detained", "denies", "blaze"])
    expect(page.locator(".text a")).to_have_text(["detained", "blaze"])

    page.locator(".text a").first.click()
    expect(page.locator("#detail h1")).to_have_text("Police arrested a caretaker")
    page.go_back()
    expect(page.locator("#detail h1")).to_have_text("Caretaker held")
    page.go_back()
    expect(page.locator("#detail h1")).to_have_text("The library burned (fire)")
    expect(find_labels(page, "Events in one article")).to_have_count(2)


def test_reopened_mention_scrolls_into_view(open_report):
    page = open_report(make_news_result())
    for _ in range(2):
        page.locator(".mention-row").nth(1).click()
        expect(page.locator(".target")).to_be_in_viewport()
        page.locator(".back-link").focus()
        page.locator(".legend").scroll_into_view_if_needed()
        page.keyboard.press("Enter")


def test_deep_links(open_report):
    page = open_report(make_news_result(), "#article=late&mention=2")
    expect(page.locator(".target")).to_have_text("blaze")
    expect(page.locator(".target")).to_be_in_viewport()
    for route, text in [
        ("#article=blank", "This article has no text."),
        ("#article=late&mention=length", "Rusk was detained."),
        ("#story=gone", "This report has no story “gone”."),
        ("#event=__proto__", "This report has no event “__proto__”."),
        ("#article=%", "This report has no article “%”."),
    ]:
        page.evaluate("route => location.hash = route", route)
        expect(page.locator("main")).to_contain_text(text)


def test_single_article_story_shows_text_and_external_events(open_report):
    page = open_report(make_news_result(), "#story=flood")
    expect(page.locator(".text")).to_have_text("The river flooded a week after the fire.")
    page.get_by_text("Events shared only with other stories").click()
    expect(find_labels(page, "Events shared only with other stories")).to_have_text(["The library burned (fire)"])


def test_search(open_report):
    page = open_report(make_news_result(), "#story=flood")
    search_input = page.get_by_role("searchbox")
    search_input.fill("CARETAKER")
    expect(find_labels(page, "Stories")).to_have_text(["Caretaker held"])
    expect(find_labels(page, "Events")).to_have_text(["Police arrested a caretaker"])
    expect(find_labels(page, "Articles")).to_have_text(["Caretaker held", "Fire guts library"])
    for query, article_count in [("blaze rusk", 1), ('"blaze rusk"', 0), ('"library. police"', 1), (".* (", 0)]:
        search_input.fill(query)
        search_input.press("Enter")
        expect(page.locator("#list h1")).to_have_text(query)
        expect(find_labels(page, "Articles")).to_have_count(article_count)
    page.go_back()
    expect(page.locator("#list h1")).to_have_text("River floods Marsh Lane")
    expect(search_input).to_have_value("")


def test_search_result_scrolls_to_match(open_report):
    page = open_report(make_news_result(), "#search=blaze")
    find_labels(page, "Articles").click()
    expect(page.locator(".text .match")).to_have_text("blaze")
    expect(page.locator(".text .match")).to_be_in_viewport()


def test_keyboard_navigation(open_report):
    page = open_report(make_news_result())
    page.keyboard.press("/")
    page.keyboard.type("library")
    for key in ["Enter", "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#detail h1")).to_have_text("Fire guts library")
    for key in ["ArrowLeft", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#list h1")).to_have_text("River floods Marsh Lane")


def test_narrow_viewport_shows_one_pane(open_report):
    page = open_report(make_news_result(), width=360)
    page.get_by_role("link", name="Stories", exact=True).click()
    find_labels(page, "Stories").first.click()
    expect(page.locator("#detail")).to_be_hidden()
    find_labels(page, "Shared events").first.click()
    expect(page.locator("#list")).to_be_hidden()
    page.locator(".mention-row").nth(1).click()
    expect(page.locator(".target")).to_be_in_viewport()
    assert not has_horizontal_overflow(page)


def test_highlights_handle_surrogate_pairs_and_overlaps(open_report):
    text = "🔥🔥 First.\r\n👩‍🚒 Crews put out the 🔥 fire quickly.\nLast 𠮷."
    spans = [("put out", "a"), ("put out", "b"), ("out the 🔥 fire", "c"), ("fire", "d")]
    documents = [("one", "s", "One", None, text), ("two", "s", "Two", None, "A fire.")]
    page = open_report(make_result(documents, [*(("one", *span) for span in spans), ("two", "fire", "d")]), "#event=c")
    expect(page.locator(".sentence")).to_have_text("👩‍🚒 Crews put out the 🔥 fire quickly.")
    page.locator(".sentence mark").click()
    expect(page.locator(".text a")).to_have_text(["fire"])
    assert page.locator(".text").text_content() == text
    assert page.locator(".text .mention").all_text_contents() == ["put ", "out", " the 🔥 ", "fire"]
    assert page.locator(".text .target").all_text_contents() == ["out", " the 🔥 ", "fire"]


def test_markup_in_user_text_is_escaped(open_report):
    documents = [(name, MARKUP_TEXT, MARKUP_TEXT, None, MARKUP_TEXT) for name in [MARKUP_TEXT, "__proto__"]]
    result = make_result(documents, [(MARKUP_TEXT, MARKUP_TEXT, "__proto__"), ("__proto__", MARKUP_TEXT, "__proto__")])
    user_columns = {
        "__proto__": "constructor",
        MARKUP_TEXT: MARKUP_TEXT,
        "source": MARKUP_TEXT,
        "url": "javascript:void 0",
    }
    for name, value in user_columns.items():
        result.documents[name] = value
    page = open_report(result)
    for selector in ["#sidebar .row", "#list .event", ".mention-row"]:
        page.locator(selector).first.click()
        expect(page.locator("h1")).to_have_text([MARKUP_TEXT, MARKUP_TEXT])
    expect(page.locator(".text")).to_have_text(MARKUP_TEXT)
    expect(page.locator(".columns dt")).to_have_text(["doc_id", *user_columns])
    expect(page.locator(".columns dd")).to_have_text([MARKUP_TEXT, *user_columns.values()])
    page.get_by_role("searchbox").fill(MARKUP_TEXT)
    expect(find_labels(page, "Articles")).to_have_text([MARKUP_TEXT, MARKUP_TEXT])
    expect(page.locator("img, main script, a:not([href^='#'])")).to_have_count(0)


def test_empty_result(open_report):
    page = open_report(
        Result(*(schema.build_frame() for schema in [RESULT_DOCUMENTS, RESULT_MENTIONS, EVENTS, STORIES]))
    )
    expect(page.locator("#list")).to_contain_text("This report has no articles.")
    page.get_by_role("searchbox").fill("fire")
    expect(page.locator("#list")).to_contain_text("0 results")


def test_articles_without_mentions(open_report):
    page = open_report(make_result([("quiet", "s", None, None, "All is calm.")], []))
    expect(page.locator("#list")).to_contain_text("No event is reported by more than one article.")
    expect(page.locator(".text")).to_have_text("All is calm.")


def test_pagination_reaches_every_item(open_report):
    page = open_report(make_large_result(70, 1), "#event=all")
    for remaining_count in [40, 10]:
        page.locator("#detail").get_by_role("button", name=f"Show more ({remaining_count} left)").click()
    expect(page.locator(".byline .label")).to_have_text([f"d{index}" for index in range(70)])
    expect(page.locator("#detail .show-more")).to_have_count(0)


def test_large_result_has_bounded_dom_size(open_report):
    page = open_report(make_large_result(2500, 20))
    for route, text in [
        ("#stories", "1,251"),
        ("#", "2,500 articles in 1,251 stories"),
        ("#story=big&event=all", "23,750"),
        ("#search=happened", "50,001 results"),
        ("#search=happened&event=49999", "Show previous"),
        ("#view=timeline", "Undated events47,501"),
    ]:
        page.evaluate("route => location.hash = route", route)
        expect(page.locator("#list")).to_contain_text(text)
        assert page.locator("*").count() < 1500
