import datetime

import pytest
from feedgen.feed import FeedGenerator

from tests.io.helpers import assert_read_error, read_articles, read_with_warnings


def build_rss(items):
    return f'<rss version="2.0"><channel><title>Courier</title>{items}</channel></rss>'


@pytest.mark.parametrize(("name", "is_atom"), [("a.rss", False), ("a.atom", True), ("a.xml", False), ("a.xml", True)])
def test_feed_yields_one_article_per_entry(write_file, name, is_atom):
    generator = FeedGenerator()
    generator.id("courier")
    generator.title("Harnby Courier")
    generator.link(href="https://news.example/")
    generator.description("News")
    for entry_id in ("fire", "flood"):
        entry = generator.add_entry(order="append")
        entry.id(entry_id)
        entry.title(f"Zoë & the {entry_id}")
        entry.link(href=f"https://news.example/{entry_id}")
        entry.summary("A teaser.")
        entry.content(f"<p>A <b>{entry_id}</b> hit.</p><script>track()</script><p>All fled.</p>", type="html")
        entry.published("2031-03-04T23:30:00-05:00")
    articles, warnings = read_with_warnings(write_file(name, generator.atom_str() if is_atom else generator.rss_str()))
    assert warnings == []
    assert [article.id for article in articles] == ["fire", "flood"]
    assert not any(article.has_generated_id for article in articles)
    assert articles[0].text == "A fire hit.\n\nAll fled."
    assert articles[0].title == "Zoë & the fire"
    assert articles[0].date == datetime.date(2031, 3, 4)
    assert articles[0].columns == {"link": "https://news.example/fire", "feed_title": "Harnby Courier"}


def test_snapshots_of_one_feed_have_distinct_ids(write_file, tmp_path):
    for name in ("a.rss", "b.rss"):
        write_file(name, build_rss("<item><guid>fire</guid><description>Fire.</description></item>"))
    assert [article.id for article in read_articles(tmp_path)] == ["a.rss:fire", "b.rss:fire"]


def test_incomplete_entry_logs_warnings(write_file):
    path = write_file("a.rss", build_rss("<item><title>Fire & smoke</title><pubDate>March 2031</pubDate></item>"))
    [article], warnings = read_with_warnings(path)
    assert (article.id, article.text, article.date) == ("1", "Fire & smoke", None)
    assert article.has_generated_id
    for warning, expected in zip(warnings, ["invalid XML", "not a full date", "no content"], strict=True):
        assert expected in warning


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16"])
def test_feed_uses_declared_or_given_encoding(write_file, encoding):
    feed = f'<?xml version="1.0" encoding="{encoding}"?>' + build_rss("<item><description>Zoë</description></item>")
    path = write_file("a.xml", feed.encode(encoding))
    assert read_articles(path)[0].text == "Zoë"
    assert read_articles(path, encoding=encoding)[0].text == "Zoë"


def test_feed_content_is_never_opened_as_path(write_file):
    other_path = write_file("other.rss", build_rss("<item><description>Fire.</description></item>"))
    assert_read_error(write_file("a.rss", str(other_path)), "not XML")


def test_feed_with_external_entity_raises(write_file):
    doctype = f'<!DOCTYPE rss [<!ENTITY name SYSTEM "{write_file("entity.txt", "external").as_uri()}">]>'
    path = write_file("a.rss", doctype + build_rss("<item><description>&name;</description></item>"))
    assert_read_error(path, "declares XML entities")


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        (build_rss("<item><description>Fire.</description></item>")[:-20], "no end tag"),
        (build_rss("<item>" + "<a>" * 5_000 + "</a>" * 5_000 + "</item>"), "nesting depth"),
        (build_rss(f"<item><description><![CDATA[{'<div>' * 300}]]></description></item>"), "entry 1: the nesting"),
        (build_rss(""), "no RSS or Atom entries"),
        (build_rss("<item><title>&#99999999999;</title></item>"), "not a valid feed"),
    ],
    ids=["truncated", "deep_xml", "deep_html", "empty", "invalid_character_reference"],
)
def test_malformed_feed_raises(write_file, content, pattern):
    assert_read_error(write_file("a.xml", content), pattern)
