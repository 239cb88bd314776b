from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.results.report.helpers import find_labels, make_coverage_result, make_result, set_route


def search_report(page, query):
    set_route(page, urlencode({"search": query}))
    expect(page.locator("#list h1")).to_have_text(query)


def test_search_matches_whole_words_and_quote_variants(open_report):
    texts = {
        "name": "Barr\u2019s aide called it “a no\u2013go”.",
        "prefix": "The barricades weren't moved.",
        "suffix": "Dunébarr Barré barr2.",
        "han": "東京火災発生",
    }
    page = open_report(make_result([(name, "s", name, None, text) for name, text in texts.items()], []))
    for query, expected in [
        ("barr", ["name"]),
        ("barr*", ["name", "prefix", "suffix"]),
        ("barr's", ["name"]),
        ("weren\u2019t", ["prefix"]),
        ("“it a no-go”", ["name"]),
        ("“aide barr”", []),
        ("cades", []),
        ("火災", ["han"]),
    ]:
        search_report(page, query)
        expect(find_labels(page, "Articles")).to_have_text(expected)
    set_route(page, "#search=barr&article=suffix")
    expect(page.locator(".text")).to_have_text(texts["suffix"])
    expect(page.locator(".text .match")).to_have_count(0)


def test_search_finds_events_by_mentions_and_outlet(open_report):
    page = open_report(make_coverage_result())
    for query, expected_events, expected_articles in [
        ("walkout", ["strike", "lockout"], ["No deal"]),
        ("strike", ["strike", "storm"], ["Port shut", "Dockers out"]),
        ("roofs", ["storm"], ["Roofs lost"]),
        ("radio prices", ["rose"], ["Roofs lost"]),
        ("wire", ["storm"], ["Clearing up"]),
    ]:
        search_report(page, query)
        expect(find_labels(page, "Events")).to_have_text(expected_events)
        expect(find_labels(page, "Articles")).to_have_text(expected_articles)
    expect(page.locator(".event .snippet")).to_have_text("Wire: The gale has passed.")
