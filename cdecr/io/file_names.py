"""Mapping between document ids and file names. An id may be `../x` or `CON`, so it is never used as a path."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from cdecr.errors import InputError
from cdecr.io.input_file import InputFile, parse_json
from cdecr.runtime.files import read_text

ID_MAP_NAME = "ids.map"  # a JSON object from file stem to document id, for the stems that differ from their id

_PORTABLE_STEM = re.compile(
    r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|\Z))\w[\w.-]{0,79}(?<!\.)", re.ASCII | re.IGNORECASE
)


def assign_file_stems(doc_ids: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Assign a portable file stem to each of `doc_ids`. The stems are unique on case-insensitive file systems.

    Returns:
        The stems, and the sidecar files to write (name to content): `ID_MAP_NAME` if any stem differs from its id.
    """
    stems = []
    lowercase_stems = set()
    for doc_id in doc_ids:
        stem = doc_id
        while not _PORTABLE_STEM.fullmatch(stem) or stem.lower() in lowercase_stems:
            prefix = "_".join(re.findall("[A-Za-z0-9]+", doc_id))[:40]
            stem = f"{prefix}_{hashlib.sha256(stem.encode()).hexdigest()[:12]}"
        stems.append(stem)
        lowercase_stems.add(stem.lower())
    id_map = {stem: doc_id for stem, doc_id in zip(stems, doc_ids, strict=True) if stem != doc_id}
    sidecar_files = {ID_MAP_NAME: json.dumps(id_map, indent=0)} if id_map else {}
    return stems, sidecar_files


def read_document_id(file: InputFile) -> str:
    """Return the id that the sibling `ID_MAP_NAME` assigns to `file`, or else `file.stem`."""
    map_path = file.path.with_name(ID_MAP_NAME)
    if not map_path.is_file():
        return file.stem
    status = map_path.stat()
    id_map = _read_id_map(map_path, status.st_mtime_ns, status.st_size)
    return id_map.get(file.path.stem, file.stem)


@lru_cache(maxsize=1)
def _read_id_map(path: Path, modification_time: int, size: int) -> dict[str, str]:
    """Parse the id map at `path`. `modification_time` and `size` only extend the cache key."""
    id_map = parse_json(read_text(path), str(path), "Delete it.")
    if not isinstance(id_map, dict):
        raise InputError(f"{path} is not a JSON object. Delete it.")
    return id_map
