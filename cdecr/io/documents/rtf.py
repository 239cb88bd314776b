"""A reader of Rich Text Format files."""

import re
from collections.abc import Iterator

lazy from striprtf.striprtf import remove_pict_groups, rtf_to_text

from cdecr.errors import InputError
from cdecr.io.documents.limits import MAX_MARKUP_BYTES, MAX_NESTING_DEPTH, check_file_size, make_nesting_error
from cdecr.io.documents.text import split_articles
from cdecr.io.input_file import InputFile, NoDocumentsError
from cdecr.io.records import LocatedArticle

_BRACE_OR_ESCAPE = re.compile(r"\\[\\{}]|[{}]")
_LINK_TARGET = re.compile(r'\("(?:https?:|mailto:|file:|#)[^"\n]{0,4000}"\)')  # striprtf appends it to a link's text
_UNESCAPED_BYTE = re.compile("[\x80-\xff]")


def read_rtf(file: InputFile) -> Iterator[LocatedArticle]:
    """Read `file` as one article, or as a Nexis export. Paragraphs are separated by a blank line."""
    check_file_size(file.path, MAX_MARKUP_BYTES)
    source = file.read_bytes().removeprefix(b"\xef\xbb\xbf").decode("latin-1").lstrip()
    if not source.startswith("{\\rtf"):
        raise InputError(f"{file.path} does not start with {{\\rtf, so it is not RTF. Correct its suffix.")
    source = remove_pict_groups(source)
    _check_groups(file, source)
    # striprtf applies the file's code page only to escaped bytes.
    source = _UNESCAPED_BYTE.sub(lambda match: f"\\'{ord(match[0]):02x}", source)
    try:
        text = rtf_to_text(source)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{file.path}: invalid RTF ({error}). Save it as docx or plain text.") from error
    lines = (line.strip().removesuffix("|") for line in _LINK_TARGET.sub("", text).splitlines())  # `|` ends a cell
    text = "\n\n".join(line for line in lines if line)
    if not text:
        raise NoDocumentsError(f"{file.path} has no text. If it contains scanned images, run OCR on them.")
    return split_articles(file, text)


def _check_groups(file: InputFile, source: str) -> None:
    """Raise an `InputError` if the groups of `source` are too deep, or if its outermost group is not closed."""
    depth = 0
    for token in _BRACE_OR_ESCAPE.finditer(source):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth > MAX_NESTING_DEPTH:
            raise make_nesting_error(str(file.path))
        if depth == 0:
            return
    raise InputError(f"{file.path} ends inside an RTF group, so it is truncated. Save or download it again.")
