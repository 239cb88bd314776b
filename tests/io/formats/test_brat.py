import pytest

from tests.io.helpers import CASES_DIRECTORY, assert_read_error, describe_mentions, read_articles, read_with_warnings
from tests.io.samples import BRAT, BRAT_TEXT, LITBANK_BRAT


@pytest.fixture(autouse=True)
def _write_text(write_file):
    write_file("a.txt", BRAT_TEXT)


def test_read_mentions_and_relations(write_file, tmp_path):
    write_file("a.ann", BRAT)
    [article], warnings = read_with_warnings(tmp_path)
    assert (article.id, article.text) == ("a", BRAT_TEXT)
    assert describe_mentions(article) == [
        ("Ann", "entity", "a:T1"),
        ("gave … up", "event", "a:T2"),
        ("She", "entity", "a:T1"),
        ("quit", "event", "a:T2"),
    ]
    assert "skipped 1 annotation(s)" in warnings[0]


def test_read_litbank_variant(write_file):
    [article] = read_articles(write_file("a.ann", LITBANK_BRAT + "COREF\tT2\tAnn-0\n"))
    assert describe_mentions(article) == [("Ann", "entity", "a:T1"), ("She", "entity", "a:T1")]


@pytest.mark.parametrize(
    ("original", "replacement", "pattern"),
    [
        ("23 27", "23 99", "line 4: the offsets are 23 99; expected start < end <= 28"),
        ("19 22", "18 21", "line 3: the text at the offsets is .* a CRLF counts as two"),
        ("Arg2:T1", "Arg2:T9", "line 7: the annotation 'T9' does not exist"),
    ],
)
def test_read_error_has_line_number(write_file, original, replacement, pattern):
    assert_read_error(write_file("a.ann", BRAT.replace(original, replacement)), pattern)


def test_missing_text_file_raises(write_file):
    assert_read_error(write_file("b.ann", BRAT), "its text file b.txt is missing")


def test_type_names_do_not_match_by_substring():
    [article], warnings = read_with_warnings(CASES_DIRECTORY / "brat-names")
    assert [mention.kind for mention in article.mentions] == ["entity"] * 3
    assert len({mention.cluster for mention in article.mentions}) == 3
    assert "Resident_of" in warnings[0]


def test_alias_links_mentions():
    [article] = read_articles(CASES_DIRECTORY / "brat-alias")
    assert [mention.cluster for mention in article.mentions] == ["a:T1", "a:T1"]


@pytest.mark.parametrize(
    ("relation_type", "is_link"), [("COREF", True), ("Same-as", True), ("Same_time", False), ("Not_coref", False)]
)
def test_relation_type_selects_links(write_file, relation_type, is_link):
    [article] = read_articles(write_file("a.ann", BRAT.replace("Coreference", relation_type)))
    assert (article.mentions[0].cluster == article.mentions[2].cluster) == is_link


@pytest.mark.parametrize(
    ("first", "second"), [("1 4\tAnn", "5 9\tleft"), ("0 3\tAnn", "4 8\tleft"), ("0 4\t\ufeffAnn", "5 9\tleft")]
)
def test_offsets_may_count_byte_order_mark(write_file, first, second):
    write_file("a.txt", "\ufeffAnn left")
    [article] = read_articles(write_file("a.ann", f"T1\tPerson {first}\nT2\tEvent {second}\n"))
    assert article.text == "Ann left"
    assert describe_mentions(article) == [("Ann", "entity", "a:T1"), ("left", "event", "a:T2")]
