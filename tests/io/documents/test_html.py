import datetime

import pytest

from cdecr.errors import InputError
from cdecr.io.documents.html import ExtractedArticle, extract_article, is_html

DATE = datetime.date(2031, 3, 4)


@pytest.mark.parametrize(
    "text",
    [
        "<p>Fire.",
        "<!DOCTYPE html>Fire.",
        "A <b>fire</b>.",
        "Fire.<br>All fled.",
        'Fire. <img src="a.png">',
        "A<P>B<P>C",
    ],
)
def test_is_html_accepts_markup(text):
    assert is_html(text)


@pytest.mark.parametrize(
    "text",
    ["Fire.", "If a<b and c>d, stop.", "Use the <b> tag.", "The <br> tag ends a line.", "Ann <a@b.example>", "<b> <i>"],
)
def test_is_html_rejects_prose(text):
    assert not is_html(text)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Fire.</p><p>All\n fled &amp; hid.</p>", "Fire.\n\nAll fled & hid."),
        ("Fire.<br>Smoke.<br><br>Rain.", "Fire.\nSmoke.\n\nRain."),
        ("A <a href='/'>mill</a> burned.\n\nAll fl<b>ed</b>.", "A mill burned.\n\nAll fled."),
        ("<div>A <a href='/'>mill</a> burned.<p>All fled.</p></div>", "A mill burned.\n\nAll fled."),
        ("<div><script>track()</script><p>Fire.</p><a href='/'>Share</a>&nbsp;<img src='a'></div>", "Fire."),
        ("<ul><li>Fire</li><li>Smoke</li></ul>", "Fire\n\nSmoke"),
        ("<p>Fire\0.\x0c&#1;</p><img src='a'>&#x1;", "Fire ."),
        ("", ""),
    ],
)
def test_fragment_keeps_its_text(html, expected):
    assert extract_article(html) == ExtractedArticle(expected)


def test_short_page_keeps_its_text():
    article = extract_article("<html><title>Fire</title><nav>Home</nav><p>A mill burned.</p><p>All fled.</p></html>")
    assert article.title == "Fire"
    assert article.text.split() == ["A", "mill", "burned.", "All", "fled."]


def test_text_after_large_embedded_image_is_kept():
    assert extract_article(f"<img src='data:{'A' * 11_000_000}'><p>Fire.</p>").text == "Fire."


@pytest.mark.parametrize(
    ("head", "body", "expected"),
    [
        ('<meta property="article:published_time" content="2031-03-04T23:30:00-05:00">', "", DATE),
        ('<meta name="date" content="1987-03-04">', "", datetime.date(1987, 3, 4)),
        ('<script type="application/ld+json">{"datePublished": "2031-03-04"}</script>', "", DATE),
        ('<link rel="canonical" href="https://news.example/2031/03/04/fire">', "", DATE),
        ("", '<time datetime="2031-03-04">Tuesday</time>', DATE),
        ("", '<header><p class="date">May 9, 2032</p></header><p class="byline">By Ann, March 4, 2031</p>', DATE),
        ('<meta itemprop="copyrightYear" content="2020">', "<footer>Copyright 2020</footer>", None),
        ('<meta name="date" content="2020-03">', '<p class="date">March 2020</p>', None),
        ("", '<p class="date">3/4/2020</p>', None),
        ("", "<p>The mill opened on 2020-05-06, and was sold on 7 June 2021.</p>", None),
        ("", '<div class="related"><time datetime="2020-05-06">May</time></div>', None),
        ("", '<img src="/2020/05/06/a.png"><script>var built = "2020-05-06 10:00:00"</script>', None),
    ],
)
def test_date_is_only_one_that_page_states(head, body, expected):
    html = f"<html><head>{head}</head><body><h1>Fire</h1>{body}<p>A mill burned.</p></body></html>"
    assert extract_article(html).date == expected


@pytest.mark.parametrize(
    ("html", "pattern"),
    [("<div>" * 300, "nesting depth"), ("<div>" * 50_000, "nesting depth"), ("<br>" * 200_001, "200,000 tags")],
    ids=["deep", "beyond_parser_depth", "many_tags"],
)
def test_html_beyond_limit_raises(html, pattern):
    with pytest.raises(InputError, match=f"row 2: .*{pattern}"):
        extract_article(html, "row 2")
