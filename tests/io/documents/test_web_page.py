import datetime
import subprocess
import sys

import pytest

from tests.io.helpers import assert_read_error, read_articles, read_with_warnings

PARAGRAPHS = [
    "A fire destroyed the Tolmar mill in Harnby on Monday, and two workers were taken to the hospital with burns.",
    "“We lost everything,” said the owner, Zoë Brandt, who had run the mill and its café for over twenty years.",
    "Investigators expect to enter the building on Friday, once engineers have secured the remaining walls.",
]
PAGE = """<!DOCTYPE html><html><head><meta charset="{encoding}"><title>Fire destroys mill | Harnby Courier</title>
<meta property="article:published_time" content="2031-03-04T08:00:00Z"><script>track("load")</script></head><body>
<nav><a href="/">Home</a></nav><article><h1>Fire destroys mill</h1><p>{paragraphs}</p></article>
<div id="comments"><p>What a pity.</p></div><footer>Subscribe today</footer></body></html>"""


def build_page(encoding="utf-8"):
    return PAGE.format(encoding=encoding, paragraphs="</p><p>".join(PARAGRAPHS)).encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "windows-1252", "utf-16"])
def test_page_yields_article_title_and_date(write_file, encoding):
    [article] = read_articles(write_file("fire.html", build_page(encoding)))
    assert article.id == "fire.html"
    assert article.title == "Fire destroys mill"
    assert article.date == datetime.date(2031, 3, 4)
    assert article.text.removeprefix("Fire destroys mill\n\n") == "\n\n".join(PARAGRAPHS)


def test_directory_skips_resources_of_saved_page(write_file, tmp_path):
    write_file("page.htm", build_page())
    write_file("page_files/advertisement.html", "<p>Buy now.</p>")
    write_file("court_files/ruling.txt", "The court ruled.")
    articles, [warning] = read_with_warnings(tmp_path)
    assert [article.id for article in articles] == ["court_files/ruling.txt", "page.htm"]
    assert "page_files" in warning


@pytest.mark.parametrize(
    ("content", "pattern"),
    [("<html><body><script>render()</script></body></html>", "no article text"), (b"\x89PNG\0\0\0\rIHDR", "NUL")],
)
def test_page_without_text_raises(write_file, content, pattern):
    assert_read_error(write_file("a.html", content), pattern)


def test_extraction_writes_nothing_to_standard_error():
    code = "from cdecr.io.documents.html import extract_article; extract_article('<html><p>Fire.</p></html>')"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stderr == b""
