"""Behavior that all input formats share."""

import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cdecr.errors import CdecrError, InputError
from cdecr.io.writers import FORMATS, serialize_articles
from tests.io.helpers import assert_read_error, read_articles, read_with_warnings
from tests.io.samples import BRAT_TEXT, TEXT_SAMPLES, build_workbook

FRAGMENTS = st.sampled_from([*"\t\n\r ()[]{}|-.:;,=#\"'<>/\\0919²\0", "-1", "99999999999", "null", "[]", r"\ud800", ""])
EDITS = st.tuples(st.floats(0, 1), st.integers(0, 6), FRAGMENTS)  # relative offset, deleted length, inserted text


@pytest.fixture(autouse=True)
def _write_brat_text(write_file):
    write_file("a.txt", BRAT_TEXT)


@pytest.mark.parametrize("name", TEXT_SAMPLES)
def test_readers_ignore_bom_line_endings_and_encoding(write_file, name):
    text = TEXT_SAMPLES[name]
    expected = read_articles(write_file(name, text))
    assert read_articles(write_file(name, "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n")) == expected
    assert read_articles(write_file(name, text.replace("\n", "\r"))) == expected
    write_file("a.txt", BRAT_TEXT.encode("utf-16"))
    assert read_articles(write_file(name, text.encode("utf-16")), encoding="utf-16") == expected


def test_readers_preserve_text(write_file):
    text = " Fire.\r\n\r\n\u200bAll\xa0fled. " + "x" * 140_000
    articles = read_articles(write_file("a.txt", "\ufeff" + text), write_file("a.csv", f'text\n"{text}"\n'))
    assert [article.text for article in articles] == [text, text]


@pytest.mark.parametrize(
    ("name", "content"), [("a.conllu", "# text\n"), ("a.json", "[]"), ("a.jsonl", "\n"), ("a.csv", "")]
)
def test_empty_file_logs_warning(write_file, name, content):
    path = write_file(name, content)
    assert read_with_warnings(path) == ([], [f"{path} has no documents."])


def test_directory_skips_files_without_documents(write_file, tmp_path):
    write_file("b.json", "{}")
    write_file("c.xml", "<feed/>")
    write_file("d.xlsx", build_workbook(Sums=[["a", "b"], [1, 2]]))
    articles, warnings = read_with_warnings(tmp_path)
    assert len(articles) == 1
    assert [warning.startswith("Skipped a file") for warning in warnings] == [True] * 3


@pytest.mark.parametrize("name", [*TEXT_SAMPLES, "a.xlsx", "a.txt"])
def test_readers_reject_binary_file(write_file, name):
    assert_read_error(write_file(name, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), "")


def test_read_rejects_oversized_text_file(write_file):
    with pytest.raises(InputError, match="the limit is 2,000,000 characters"):
        read_articles(write_file("a.txt", "x" * 9_000_000))


@pytest.mark.parametrize("name", TEXT_SAMPLES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(EDITS, min_size=1, max_size=3))
def test_mutated_file_raises_only_cdecr_error(write_file, name, edits):
    text = TEXT_SAMPLES[name]
    for relative_offset, deleted_length, inserted_text in edits:
        start = int(relative_offset * len(text))
        text = text[:start] + inserted_text + text[start + deleted_length :]
    try:
        articles = read_articles(write_file(name, text))
    except CdecrError:
        return
    for format_name in FORMATS:
        assert serialize_articles(articles, format_name) is not None


def test_import_loads_no_heavy_library():
    code = (
        "import sys, cdecr.io.readers, cdecr.io.writers, cdecr.results.storage;"
        "print({'torch', 'transformers', 'networkx', 'openpyxl', 'trafilatura', 'lxml', 'docx', 'pypdf', 'feedparser'}"
        " & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
