import json

import pytest

from cdecr.errors import InputError
from cdecr.io.corpora.xamr import FILE_NAMES, read_xamr_arguments


def write_splits(directory, record):
    for split in FILE_NAMES:
        (directory / f"{split}.json").write_text(json.dumps([record]))


def test_arguments_are_split_and_events_are_omitted(tmp_path):
    write_splits(tmp_path, {"mention_id": "a.xml_5", "arg0": "Ada/ Bo", "arg1": "make_off.17", "argL": "Brask, Norway"})
    expected = {("a", "5"): [("agent", "Ada"), ("agent", "Bo"), ("location", "Brask, Norway")]}
    assert read_xamr_arguments(tmp_path, tmp_path)["dev"] == expected


def test_missing_key_error_names_file(tmp_path):
    write_splits(tmp_path, {"mention_id": "a.xml_5", "arg0": "Ada"})
    with pytest.raises(InputError, match=r"train\.json: KeyError\('arg1'\)"):
        read_xamr_arguments(tmp_path, tmp_path)
