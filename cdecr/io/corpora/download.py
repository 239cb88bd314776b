"""Download of public corpora from their authors' repositories at pinned commits, and checksum verification."""

import hashlib
import http.client
import os
import urllib.parse
import urllib.request
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path

from pydantic import BaseModel, ValidationError

from cdecr.errors import InputError, format_validation_error
from cdecr.runtime.files import open_atomic_path, read_text

TIMEOUT_SECONDS = 60


class CorpusManifest(BaseModel, frozen=True, extra="forbid"):
    """The origin of a public corpus: one of the JSON files in data/corpora.

    Attributes:
        directory: The name of the corpus's directory, in the download directory or in `CDECR_CORPORA`.
        urls: From a glob pattern of file names to the base URL of those files.
        sha256: The value of `compute_checksum` for the content that the reader uses.
        labels: The directory of standoff labels, relative to the root of the project.
    """

    directory: str
    credit: str
    urls: dict[str, str]
    sha256: str
    labels: Path | None = None


class CorpusDownloader:
    """Provides the files of one corpus: from `CDECR_CORPORA` if that is set, or else from `download_directory`."""

    def __init__(self, manifest_path: Path, download_directory: Path) -> None:
        try:
            self.manifest = CorpusManifest.model_validate_json(read_text(manifest_path))
        except ValidationError as error:
            raise InputError(f"{manifest_path}: {format_validation_error(error)}. Restore the file.") from error
        local_directory = os.environ.get("CDECR_CORPORA")
        self.is_local = bool(local_directory)
        self.directory = Path(local_directory or download_directory).expanduser() / self.manifest.directory

    def read_file(self, name: str) -> bytes:
        """Return the content of the file `name`, which is downloaded first if it is missing and not `is_local`."""
        path = self.directory / name
        if not path.is_file():
            if self.is_local:
                raise InputError(f"{path} is missing. Add it, or unset CDECR_CORPORA to download the corpus.")
            self._download_file(name, path)
        return path.read_bytes()

    def verify_checksum(self, contents: Mapping[str, bytes]) -> None:
        """Raise `InputError` unless `contents`, everything that a reader is about to use, is the pinned release."""
        if compute_checksum(contents) != self.manifest.sha256:
            raise self.make_corruption_error("its checksum differs from the manifest's sha256")

    def make_corruption_error(self, cause: str) -> InputError:
        """Return the error for a corpus that is corrupt because of `cause`."""
        if self.is_local:
            fix = "Copy it again, or unset CDECR_CORPORA to download it"
        else:
            fix = "Delete it to download it again"
        return InputError(f"The corpus in {self.directory} is corrupt: {cause}. {fix}.")

    def _download_file(self, name: str, path: Path) -> None:
        base_url = next(url for pattern, url in self.manifest.urls.items() if fnmatch(name, pattern))
        url = f"{base_url}/{urllib.parse.quote(name)}"
        try:
            with (
                urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response,
                open_atomic_path(path) as temporary_path,
            ):
                temporary_path.write_bytes(response.read())
        except (OSError, http.client.HTTPException) as error:
            raise InputError(
                f"Cannot download {url}: {error}. Try again, or set CDECR_CORPORA to a directory "
                f"that contains {self.manifest.directory}/{name}."
            ) from error


def compute_checksum(contents: Mapping[str, bytes]) -> str:
    """Return the SHA-256 of the `sha256sum` listing of `contents`, which maps file names to their bytes."""
    lines = (f"{hashlib.sha256(contents[name]).hexdigest()}  {name}\n" for name in sorted(contents))
    return hashlib.sha256("".join(lines).encode()).hexdigest()
