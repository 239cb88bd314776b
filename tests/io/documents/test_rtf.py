import pytest

from tests.io.helpers import assert_read_error, read_articles


def test_rtf_keeps_paragraphs_and_link_text(write_file):
    link = rb'{\field{\*\fldinst{HYPERLINK "https://news.example/a"}}{\fldrslt{the mill}}}'
    content = rb"{\rtf1\ansi\ansicpg1252 Zo\'eb saw " + link + rb".\par " + b"\x93Run\x94" + rb"\u8230?\par}"
    [article] = read_articles(write_file("a.rtf", content))
    assert article.text == "Zoë saw the mill.\n\n“Run”…"


@pytest.mark.parametrize(
    ("content", "pattern"),
    [(r"{\rtf1 Fire.", "truncated"), (r"{\rtf1" + "{" * 300, "nesting depth"), (r"{\rtf1 \'81 a}", "invalid RTF")],
    ids=["truncated", "deep", "undefined_byte"],
)
def test_malformed_rtf_raises(write_file, content, pattern):
    assert_read_error(write_file("a.rtf", content), pattern)
