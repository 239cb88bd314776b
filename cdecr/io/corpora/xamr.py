"""The event dates and arguments of X-AMR (Ahmed et al. 2024), by its first annotator, for the mentions of ECB+."""

import gzip
import json
import re
import zlib
from pathlib import Path
from typing import Any

from cdecr.errors import InputError
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.runtime.files import read_text

FILE_NAMES = {"train": "train_xamr.json", "dev": "dev_xamr.json", "test": "test_common_xamr.json"}

type DateLabels = dict[tuple[str, str], str]  # `argT`, which may be empty, by `doc_id` and `mention_id`
# By `doc_id` and `mention_id`, the role and the text of each argument
type ArgumentLabels = dict[tuple[str, str], list[tuple[str, str]]]
type _Records = dict[tuple[str, str], dict[str, Any]]

_ROLE_BY_KEY = {"arg0": "agent", "arg1": "patient", "argL": "location"}
_NO_ENTITY = re.compile(r"|NA|UNKNOWN|[a-z_-]+\.\d\d")  # a roleset such as "die.01" refers to another event


def read_xamr_dates(downloader: CorpusDownloader) -> dict[str, DateLabels]:
    """Return the labels from `downloader` by split, with the ids that `ecb.read_ecb` gives."""
    return {
        split: {key: record["argT"].strip() for key, record in records.items()}
        for split, records in _read_records(downloader).items()
    }


def read_xamr_arguments(source: Path, download_directory: Path) -> dict[str, ArgumentLabels]:
    """Return the arguments that are entities, by split.

    Args:
        source: The manifest of X-AMR, or a directory with train.json, dev.json and test.json in its format.
        download_directory: Where X-AMR is stored.
    """
    if not source.is_dir():
        records_by_split = _read_records(CorpusDownloader(source, download_directory))
        return {split: _parse_arguments(records) for split, records in records_by_split.items()}
    labels = {}
    for split in FILE_NAMES:
        path = source / f"{split}.json"
        try:
            labels[split] = _parse_arguments(_parse_records(read_text(path)))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}: {error!r}. Expected a JSON list of objects with the strings mention_id "
                f"(DOC_ID.xml_MENTION_ID), {', '.join(_ROLE_BY_KEY)}."
            ) from error
    return labels


def _read_records(downloader: CorpusDownloader) -> dict[str, _Records]:
    contents = {name: _read_file(downloader, name) for name in FILE_NAMES.values()}
    downloader.verify_checksum(contents)
    return {split: _parse_records(contents[name]) for split, name in FILE_NAMES.items()}


def _read_file(downloader: CorpusDownloader, name: str) -> bytes:
    """Return the upstream file `name`. Under `CDECR_CORPORA`, it is compressed and has the annotator as a prefix."""
    if not downloader.is_local:
        return downloader.read_file(name)
    local_name = f"ann1_{name}.gz"
    try:
        return gzip.decompress(downloader.read_file(local_name))
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise downloader.make_corruption_error(f"{local_name} cannot be unpacked") from error


def _parse_records(content: bytes | str) -> _Records:
    records = {}
    for record in json.loads(content):
        doc_id, mention_id = record["mention_id"].split(".xml_")
        records[doc_id, mention_id] = record
    return records


def _parse_arguments(records: _Records) -> ArgumentLabels:
    """A slash separates two participants. A location has one text, such as "Paris, France"."""
    labels: ArgumentLabels = {}
    for key, record in records.items():
        labels[key] = []
        for name, role in _ROLE_BY_KEY.items():
            texts = [record[name].replace("/", ",")] if role == "location" else record[name].split("/")
            labels[key] += [(role, text) for text in map(str.strip, texts) if not _NO_ENTITY.fullmatch(text)]
    return labels
