"""Round trips through each output format, and the safety of the output."""

import csv
import io
import re

from hypothesis import given

from cdecr.io.writers import serialize_articles
from tests.io.helpers import (
    collect_clusters,
    describe_mentions,
    draw_articles,
    list_edu_texts,
    run_round_trip,
    strip_whitespace,
)


@given(draw_articles())
def test_table_round_trip_is_lossless(articles):
    assert run_round_trip(articles, "jsonl") == articles
    assert run_round_trip(articles, "csv") == articles


@given(draw_articles())
def test_conllu_round_trip_preserves_text_and_discontinuous_mentions(articles):
    restored_articles = run_round_trip(articles, "conllu")
    for restored, original in zip(restored_articles, articles, strict=True):
        assert (restored.text, restored.title, restored.date) == (original.text, original.title, original.date)
    assert collect_clusters(restored_articles) == collect_clusters(articles)
    assert run_round_trip(restored_articles, "jsonl") == restored_articles


@given(draw_articles())
def test_brat_round_trip_preserves_text_and_cluster_names(articles):
    for restored, original in zip(run_round_trip(articles, "brat"), articles, strict=True):
        assert restored.text == original.text
        assert describe_mentions(restored) == describe_mentions(original)


@given(draw_articles(allow_discontinuous=False))
def test_conll_round_trip_preserves_words_and_clusters(articles):
    restored_articles = run_round_trip(articles, "conll")
    for restored, original in zip(restored_articles, articles, strict=True):
        assert strip_whitespace(restored.text) == strip_whitespace(original.text)
    assert collect_clusters(restored_articles) == collect_clusters(articles)


@given(draw_articles())
def test_rs3_round_trip_preserves_trees(articles):
    for restored, original in zip(run_round_trip(articles, "rs3"), articles, strict=True):
        assert list_edu_texts(restored) == list_edu_texts(original)
        assert restored.discourse_tree.tree == original.discourse_tree.tree


@given(draw_articles())
def test_output_has_no_formula_cell_or_unsafe_file_name(articles):
    for row in csv.reader(io.StringIO(serialize_articles(articles, "csv"), newline="")):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)
    for format_name in ("brat", "rs3"):
        file_names = list(serialize_articles(articles, format_name))
        assert all(re.fullmatch(r"\w[\w.-]*", name, re.ASCII) and not name.startswith("CON.") for name in file_names)
        assert len({name.lower() for name in file_names}) == len(file_names)
