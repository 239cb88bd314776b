"""The limits on size and nesting that the document readers enforce before they extract text."""

from pathlib import Path

lazy from lxml import etree

from cdecr.errors import InputError

MAX_MARKUP_BYTES = 100_000_000  # HTML, feeds, RTF, Nexis text, and the decompressed content of docx and PDF
MAX_BINARY_BYTES = 500_000_000  # PDF and docx, which include images
MAX_NESTING_DEPTH = 200


def check_file_size(path: Path, max_bytes: int) -> None:
    """Raise an `InputError` if the file at `path` has more than `max_bytes`."""
    size = path.stat().st_size
    if size > max_bytes:
        raise InputError(f"{path} has {size:,} bytes, and the limit is {max_bytes:,}. Split it.")


def check_tree_depth(root: etree._Element, location: str) -> None:
    """Raise an `InputError` that starts with `location` if the tree of `root` exceeds `MAX_NESTING_DEPTH` levels."""
    if root.xpath(f"boolean({'/*' * (MAX_NESTING_DEPTH + 1)})"):
        raise make_nesting_error(location)


def make_nesting_error(location: str) -> InputError:
    """Return the error for content at `location` that exceeds `MAX_NESTING_DEPTH`."""
    return InputError(f"{location}: the nesting depth exceeds the limit of {MAX_NESTING_DEPTH}. Save it as plain text.")
