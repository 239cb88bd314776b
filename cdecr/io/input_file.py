"""The input file and options that every reader receives."""

import gzip
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from xml.etree import ElementTree

from cdecr.data.article import Kind
from cdecr.data.dates import DateOrder
from cdecr.errors import InputError
from cdecr.io.records import LocatedArticle, make_article

MAX_DECOMPRESSED_BYTES = 1_000_000_000

_GZIP_SUFFIXES = (".csv.gz", ".tsv.gz", ".jsonl.gz", ".ndjson.gz", ".json.gz")


class NoDocumentsError(InputError):
    """A file is well-formed but contains no documents. Inside an input directory, it is skipped with a warning."""


@dataclass(frozen=True)
class InputOptions:
    """Options of the readers. `id` to `source` are column names, which are detected by default."""

    id: str | None = None
    text: str | None = None
    title: str | None = None
    date: str | None = None
    source: str | None = None
    encoding: str = "utf-8"
    date_order: DateOrder | None = None
    sheet: str | None = None
    json_key: str | None = None  # the dotted path of the list of articles in a JSON object
    kind: Kind | None = None  # overrides the kind of all mentions in annotation formats
    trees: Path | None = None  # a file or directory of RST trees to attach


_DEFAULT_OPTIONS = InputOptions()


@dataclass(frozen=True)
class InputFile:
    """A file to read. If it is not the only input, generated ids and clusters get `name` as a prefix."""

    path: Path
    name: str  # the path relative to the input directory
    options: InputOptions = _DEFAULT_OPTIONS
    is_only_input: bool = True

    @classmethod
    def from_path(cls, path: Path, options: InputOptions = _DEFAULT_OPTIONS) -> Self:
        """Create the sole input file of a run from its `path` and `options`."""
        return cls(path, path.name, options)

    @property
    def stem(self) -> str:
        return self.name.removesuffix(self.path.suffix)

    @property
    def suffix(self) -> str:
        """The lowercase suffix of the content, which is `.csv` for `news.CSV.gz`."""
        return strip_gzip_suffix(self.path).suffix.lower()

    @property
    def id_prefix(self) -> str:
        """The prefix that keeps ids that are local to this file distinct from those of other inputs."""
        return "" if self.is_only_input else f"{self.name}:"

    def read_bytes(self) -> bytes:
        """Return the content of the file. A gzipped table is decompressed."""
        try:
            return self.path.read_bytes() if strip_gzip_suffix(self.path) == self.path else _read_gzip(self.path)
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}. Check the path and its permissions.") from error

    def read_text(self) -> str:
        """Decode the file with `options.encoding`. Line endings are preserved, and a byte-order mark is removed."""
        encoding = self.options.encoding
        fix = "Specify the file's encoding with --encoding, such as cp1252 or utf-16."
        try:
            text = self.read_bytes().decode(encoding).removeprefix("\ufeff")
        except LookupError as error:
            raise InputError(f"{self.path}: unknown text encoding {encoding!r}. {fix}") from error
        except UnicodeDecodeError as error:
            line_number = error.object.count(b"\n", 0, error.start) + 1
            raise self.make_error(f"line {line_number}", f"byte {error.start} is not valid {encoding}", fix) from error
        if text.count("\0") > len(text) / 20:  # scraped text may contain an occasional NUL
            line_number = text.count("\n", 0, text.index("\0")) + 1
            cause = f"NUL bytes indicate a binary file or another encoding than {encoding}"
            raise self.make_error(f"line {line_number}", cause, fix)
        return text

    def parse_xml(self) -> ElementTree.Element:
        """Return the root element. The XML declaration sets the encoding, unless `options.encoding` is not UTF-8."""
        try:
            content = self.read_bytes() if self.options.encoding == "utf-8" else self.read_text()
            return ElementTree.fromstring(content.lstrip())
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise InputError(f"{self.path}: invalid XML ({error}). Fix the syntax, or pass --encoding.") from error

    def make_article(self, location: str, **fields: object) -> LocatedArticle:
        """Validate `fields` as an article. `location`, such as `line 3`, is empty if the file is one article."""
        full_location = f"{self.path}, {location}" if location else str(self.path)
        return full_location, make_article(full_location, fields, {})

    def make_error(self, location: str, cause: str, fix: str) -> InputError:
        """Return an error with the message `PATH, LOCATION: CAUSE. FIX`."""
        return InputError(f"{self.path}, {location}: {cause}. {fix}")


def strip_gzip_suffix(path: Path) -> Path:
    """Return `path` without `.gz` if it names a gzipped table, and else unchanged."""
    return path.with_suffix("") if path.name.lower().endswith(_GZIP_SUFFIXES) else path


def _read_gzip(path: Path) -> bytes:
    try:
        with gzip.open(path) as stream:
            stream.seek(MAX_DECOMPRESSED_BYTES)  # checks the size in constant memory
            if stream.read(1):
                raise InputError(
                    f"{path} exceeds the limit of {MAX_DECOMPRESSED_BYTES:,} decompressed bytes. "
                    "Decompress it, or split it."
                )
            stream.seek(0)
            return stream.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is truncated, corrupt or not a gzip file ({error}). Compress it again.") from error


def parse_json(text: str, subject: str, fix: str) -> object:
    """Parse `text` as JSON. An error message starts with `subject` and ends with `fix`."""
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        position = f"character {error.colno}"
        if error.lineno > 1 and error.pos < len(text):
            position = f"line {error.lineno}, {position}"
        raise InputError(f"{subject} is not valid JSON ({error.msg}: {position}). {fix}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{subject} exceeds the JSON parser's limit on nesting or number length. {fix}") from error
