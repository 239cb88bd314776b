"""The manifest of a result directory, which lists the files that cdecr wrote."""

import time
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, NonNegativeInt, StringConstraints, ValidationError

from cdecr.errors import CdecrError
from cdecr.runtime.hashing import compute_file_hash

MANIFEST_NAME = ".cdecr-result.json"

_RelativePath = Annotated[str, StringConstraints(pattern=r"^(steps/|brat/|rs3/)?[\w-][\w.-]*$")]
_StagingName = Annotated[str, StringConstraints(pattern=r"^\.[\w-]+$")]
_TIMESTAMP_RESOLUTION_SECONDS = 2  # that of FAT, which is the coarsest


class ResultManifest(BaseModel, frozen=True):
    """The state of a result directory.

    Attributes:
        files: The accepted hashes of each file. While `finished` is false, they are those of the earlier and the new
            run.
        staging_name: While `finished` is false, the subdirectory with a backup of the earlier result.
        highest_id_numbers: By id prefix, the highest number that any result in the directory has used. It is empty
            for a result of release 0.5.0 or earlier.
    """

    files: dict[_RelativePath, list[str]] = {}
    finished: bool = True
    staging_name: _StagingName | None = None
    highest_id_numbers: dict[str, NonNegativeInt] = {}

    def is_unmodified(self, directory: Path, name: str) -> bool:
        """Return whether the file `name` in `directory` exists and has one of its recorded hashes."""
        path = directory / name
        return name in self.files and path.is_file() and _get_file_hash(path) in self.files[name]


def _get_file_hash(path: Path) -> str:
    """Return the hash of `path`. It is cached once the file is so old that any write would change its timestamps."""
    status = path.stat()
    if time.time() - status.st_mtime < _TIMESTAMP_RESOLUTION_SECONDS:
        return compute_file_hash(path)
    return _compute_cached_hash(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=256)
def _compute_cached_hash(path: Path, _version: tuple[int, ...]) -> str:
    return compute_file_hash(path)


def read_manifest(directory: Path) -> ResultManifest:
    """Return the manifest of `directory`, or an empty one if the directory has none."""
    path = directory / MANIFEST_NAME
    if not path.exists():
        return ResultManifest()
    try:
        return ResultManifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise CdecrError(
            f"Result directory {str(directory)!r} is corrupt: {MANIFEST_NAME} is not a valid manifest. "
            "Delete that file and the result files in the directory."
        ) from error
