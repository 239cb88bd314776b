import shutil

import pytest

from cdecr.data.labels import build_label_table
from cdecr.errors import InputError
from cdecr.io.corpora.combined import read_combined_events
from cdecr.io.corpora.jsonl import read_jsonl
from tests.helpers import FIXTURE


def test_empty_directory_is_rejected(tmp_path):
    with pytest.raises(InputError, match="contains no corpus"):
        read_combined_events(tmp_path, tmp_path)


def test_ids_and_clusters_are_distinct_across_corpora(tmp_path):
    for name in "ab":
        shutil.copytree(FIXTURE / "events", tmp_path / name)
    single = read_jsonl(FIXTURE / "events" / "dev.jsonl")
    combined = read_combined_events(tmp_path, tmp_path)["dev"]
    assert len({document.id for document in combined}) == 2 * len(single)
    assert build_label_table(combined).cluster_id.nunique() == 2 * build_label_table(single).cluster_id.nunique()
