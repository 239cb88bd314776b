from dataclasses import replace

import numpy as np
import pytest

from cdecr.cli import convert
from cdecr.errors import CdecrError
from cdecr.io.corpora.jsonl import read_jsonl_corpus
from cdecr.io.readers import InputOptions
from cdecr.results.corrections.application import apply_corrections
from cdecr.results.event_tables import build_result
from cdecr.results.storage import save_result
from tests.results.corrections.helpers import COLLECTION, TEXTS, anchor_rows, resolve_rows


def convert_rows(directory, rows, story_indices=(0, 1, 2)):
    mentions = resolve_rows(rows).mentions.reset_index(names="mention_index")
    tables = {name: getattr(COLLECTION, name) for name in ("documents", "sentences", "mentions")}
    result = build_result(COLLECTION.documents, np.array(story_indices), mentions, tables)
    save_result(replace(apply_corrections(result, anchor_rows(rows)), steps={}), directory / "result")
    return convert.convert_files([directory / "result"], directory / "corpus", "corpus", InputOptions(), None, None)


@pytest.mark.parametrize("story_indices", [(0, 1, 2), (0, 0, 0)], ids=["three-stories", "one-story"])
def test_corpus_has_only_corrected_events(tmp_path, caplog, story_indices):
    rows = [("same", "fire", "The [flames]"), ("note", "inquiry", "checked"), ("ignore", "shut")]
    assert convert_rows(tmp_path, rows, story_indices) == 3
    documents = [*split for split in read_jsonl_corpus(tmp_path / "corpus").values()]
    mentions = [(document, mention) for document in documents for mention in document.mentions]
    clusters = {TEXTS[document.id][mention.start : mention.end]: mention.cluster for document, mention in mentions}
    assert clusters == {"fire": "e1", "blaze": "e1", "flames": "e1", "inquiry": clusters["inquiry"]}
    assert [document.annotated_spans for document in documents] == [()] * 3
    assert ("share events with train" in caplog.text) == (max(story_indices) == 0)


def test_too_few_corrected_articles(tmp_path):
    with pytest.raises(CdecrError, match=r"2 article\(s\) mention a corrected event"):
        convert_rows(tmp_path, [("note", "fire", "checked")])


def test_corpus_needs_result_directory(tmp_path):
    with pytest.raises(CdecrError, match="exactly one INPUT"):
        convert.convert_files([tmp_path], tmp_path / "corpus", "corpus", InputOptions(), None, None)
