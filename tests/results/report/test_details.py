import pytest
from playwright.sync_api import expect

from tests.results.report.helpers import make_news_result, make_result, set_route


@pytest.mark.parametrize("width", [360, 1400])
def test_article_at_mention_shows_title_and_outlet(open_report, width):
    result = make_news_result()
    result.documents["url"] = "https://www.herald.example/a"
    page = open_report(result, "#event=fire&article=late&mention=2", width)
    header = page.locator(".article-header")
    expect(page.locator(".target")).to_be_in_viewport()
    expect(header).to_be_in_viewport(ratio=1)
    expect(header).to_contain_text("Caretaker heldherald.example")
    assert page.locator(".target").bounding_box()["y"] > sum(header.bounding_box()[key] for key in ("y", "height"))


def test_only_http_urls_are_links(open_report):
    result = make_news_result()
    urls = ["https://a.example/b?c=d", "HTTP://b.example"]
    other_values = ["javascript:void(0)//https://a.example", "data:text/html,a", "file:///a", "//a.example", "http://["]
    for index, value in enumerate([*other_values, urls[1]]):
        result.documents[f"column{index}"] = value
    result.documents["link"] = [urls[0], *other_values[:3]]
    page = open_report(result, "#article=lone")
    links = page.locator("a:not([href^='#'])")
    expect(links).to_have_text(["Open the original", urls[1], urls[0]])
    expect(links.first).to_have_attribute("href", urls[0])
    expect(links.first).to_have_attribute("rel", "noopener noreferrer")
    set_route(page, "#article=late")
    expect(links).to_have_text([urls[1]])


def test_labels_emphasize_their_trigger(open_report):
    documents = [("a", "s", "A", None, "One fire was out when a new fire."), ("b", "s", "B", None, "The blaze grew.")]
    result = make_result(
        documents, [("a", "new fire", "e"), ("b", "blaze", "e")], {"e": "One fire was out when a new fire"}
    )
    result.mentions.loc[0, ["start", "text"]] = [28, "fire"]
    result.documents["source"] = "Herald"
    page = open_report(result)
    expected = 'One fire was out when a new <b class="trigger">fire</b>'
    for route, selector in [
        ("#event=e", "#detail h1"),
        ("#story=s", ".event .label"),
        ("#view=outlets", ".grid-row .label"),
        ("#view=timeline", ".event .label"),
        ("#event=e&article=b", ".back-link"),
    ]:
        set_route(page, route)
        expect(page.locator(selector).first).to_have_js_property("innerHTML", expected)
