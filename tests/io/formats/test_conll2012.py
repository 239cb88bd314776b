from pathlib import Path

import pytest

from cdecr.data.article import Article, Mention
from cdecr.io.formats.conll2012 import extract_sentences, serialize_conll
from cdecr.io.formats.conll2012_parser import parse_conll
from cdecr.runtime.warning_log import collect_warnings
from tests.io.helpers import CASES_DIRECTORY, assert_read_error, describe_mentions, read_articles, read_with_warnings
from tests.io.samples import CONLL


def test_read_ontonotes_document(write_file):
    [article], warnings = read_with_warnings(write_file("a.v4_gold_conll", CONLL))
    assert (article.id, article.text) == ("nw/a#part1", "Ann left She")
    assert len(article.get_sentence_spans()) == 2
    assert describe_mentions(article) == [("Ann", "entity", "nw/a#part1:1"), ("She", "entity", "nw/a#part1:1")]
    assert "--kind" in warnings[0]
    assert serialize_conll([article]).startswith("#begin document (nw/a); part 001\nnw/a\t1\t0\tAnn\t")


def test_kind_option_overrides_default(write_file):
    [article] = read_articles(write_file("a.conll", CONLL), kind="event")
    assert len(article.get_mentions("event")) == 2


def test_file_without_brackets_is_unannotated(write_file):
    [article] = read_articles(write_file("a.conll", CONLL.replace("(1)", "-")))
    assert article.mentions is None


def test_extract_sentences_returns_words_and_speakers():
    text = "#begin document (a)\na 0 0 -LRB- - - - - - Ann * -\n\na 0 0 Hi - - - - - - * -\n#end document"
    [conll] = parse_conll(text, Path("a.conll"))
    sentences = extract_sentences(conll, Path("a.conll"))
    assert [(sentence.words, sentence.speaker) for sentence in sentences] == [(["("], "Ann"), (["Hi"], None)]


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        (CONLL.replace("NNP (1)", "NNP (1"), r"line 2: '\(1' is never closed"),
        (CONLL * 2, "duplicate id 'nw/a#part1'"),
    ],
    ids=["unclosed_bracket", "duplicate_id"],
)
def test_read_error_has_location(write_file, content, pattern):
    assert_read_error(write_file("a.conll", content), pattern)


def test_serialize_writes_meta_document_without_duplicate_spans():
    spans = [(0, 4, "a"), (0, 4, "b"), (0, 9, "a"), (5, 13, "a"), (1, 3, "c")]
    mentions = [
        Mention(id=f"m{index}", start=start, end=end, cluster=cluster)
        for index, (start, end, cluster) in enumerate(spans)
    ]
    articles = [Article(id=doc_id, text="Fire took all.", mentions=mentions) for doc_id in "ba"]
    with collect_warnings() as warnings:
        text = serialize_conll([*articles, Article(id="blank", text=" ")])
    [document] = parse_conll(text, Path("out"))
    assert [line.split()[3] for line in document.lines[:6]] == ["F", "ir", "e", "took", "all", "."]
    assert document.mentions == [(0, 3, "1"), (0, 2, "1"), (1, 1, "2"), (6, 9, "1"), (6, 8, "1"), (7, 7, "2")]
    assert warnings == [
        "Skipped 2 mention(s) with a duplicate span, such as 'a:m1'.",
        "Skipped 2 mention(s) whose brackets would cross others of the same cluster, such as 'a:m3'.",
        "Skipped 1 document(s) without text, such as 'blank'.",
    ]


def test_read_eight_column_layout():
    first, second = read_articles(CASES_DIRECTORY / "eight-columns.conll")
    assert (first.id, first.text) == ("7_1ecb.xml", "A fire closed the mill.")
    assert (second.id, second.text) == ("7_2ecb.xml", "The blaze shut the mill.")
    assert describe_mentions(second) == [("blaze", "event", first.mentions[0].cluster)]


def test_sentence_column_splits_sentences(write_file):
    text = (CASES_DIRECTORY / "eight-columns.conll").read_text().replace("7_2ecb.xml\t0", "7_1ecb.xml\t1")
    [article] = read_articles(write_file("a.conll", text))
    assert list(map(len, article.token_spans)) == [6, 6]


@pytest.mark.parametrize("comment", ["", "# a comment\n", "# text = -\n", "#\n", "# (draft)\n"])
def test_hashtag_is_token(write_file, comment):
    text = (CASES_DIRECTORY / "hashtag.conll").read_text().replace("Posts", f"{comment}Posts")
    [article] = read_articles(write_file("a.conll", text))
    assert list(map(len, article.token_spans)) == [7]
    assert [text for text, _, _ in describe_mentions(article)] == ["#MillFire", "it"]


def test_unnamed_documents_are_named_after_file(write_file):
    path = CASES_DIRECTORY / "unnamed.conll"
    [article] = read_articles(path)
    assert (article.id, article.text) == ("unnamed", "The mill burned and it fell")
    articles = read_articles(write_file("a.conll", f"{path.read_text()}\n" * 2))
    assert [article.mentions[0].cluster for article in articles] == ["a:1", "a#2:1"]


def test_conllu_content_is_detected(write_file):
    path = CASES_DIRECTORY / "gold.conllu"
    assert read_articles(write_file("a.conll", path.read_text())) == read_articles(path)
