import subprocess
import sys

import pandas as pd
import pytest
lazy import spacy

from cdecr.errors import InputError
from cdecr.io.input_file import InputOptions
from cdecr.io.tabular.in_memory import parse_articles, parse_input

TEXT = "  Mill fire\r\n\r\nIt didn't spread; nobody died.  Gov. Quill spoke.\n"


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def list_sentences(article):
    return [" ".join(article.text[start:end] for start, end in spans) for spans in article.token_spans]


def test_doc_without_sentences_uses_splitter(nlp):
    [article] = parse_articles([nlp(TEXT)])
    assert article.text == TEXT
    assert article.has_generated_id
    assert list_sentences(article) == ["Mill fire", "It did n't spread ; nobody died .", "Gov. Quill spoke ."]


def test_doc_sentences_are_kept_and_split_at_blank_lines(nlp):
    doc = spacy.pipeline.Sentencizer(punct_chars=[";"])(nlp(TEXT))
    [article] = parse_articles([doc])
    assert list_sentences(article) == ["Mill fire", "It did n't spread ;", "nobody died . Gov. Quill spoke ."]


@pytest.mark.parametrize(
    "text", ["", " \n", "<h1>Fire</h1><p>A fire closed the mill.</p>"], ids=["empty", "blank", "html"]
)
def test_doc_text_is_unchanged(nlp, text):
    [article] = parse_articles(nlp.pipe([text]))
    assert article.text == text


def test_text_cell_may_be_doc(nlp):
    doc = nlp("A fire.")
    frame = pd.DataFrame({"id": ["a", "b"], "parsed": pd.Series([doc, "A flood."], dtype=object)})
    articles, spacy_docs = parse_input(frame, InputOptions(text="parsed"))
    assert [(article.id, article.text) for article in articles] == [("a", "A fire."), ("b", "A flood.")]
    assert [article.token_spans for article in articles] == [[[(0, 1), (2, 6), (6, 7)]], None]
    assert spacy_docs == [doc, None]


def test_single_doc_raises(nlp):
    with pytest.raises(InputError, match="Got a single Doc"):
        parse_articles(nlp("A fire."))


def test_other_input_does_not_import_spacy():
    script = """
import sys
from cdecr.io.input_file import InputOptions
from cdecr.io.tabular.in_memory import parse_input
from cdecr.results.span_groups import write_span_groups
_, spacy_docs = parse_input(["A fire.", {"text": "A flood."}], InputOptions())
write_span_groups(None, ["1", "2"], spacy_docs)
print("spacy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
