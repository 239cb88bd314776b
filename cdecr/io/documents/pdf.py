"""A reader of the text layer of PDF files."""

import io
import logging
import logging.handlers
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

lazy import pypdf
lazy from pypdf.errors import FileNotDecryptedError, LimitReachedError

from cdecr.errors import InputError
from cdecr.io.documents.limits import MAX_BINARY_BYTES, MAX_MARKUP_BYTES, check_file_size
from cdecr.io.documents.text import split_articles
from cdecr.io.input_file import InputFile, NoDocumentsError
from cdecr.io.records import LocatedArticle

logger = logging.getLogger(__name__)

MAX_PDF_PAGES = 5_000

_MAX_LISTED_PAGES = 20
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_INVALID_CHARACTER = re.compile("[\0\ud800-\udfff]")  # from fonts with an incomplete Unicode mapping
_PLACEHOLDER_TITLE = re.compile(r"untitled|\(?anonymous\)?|microsoft word - .*|.*\.(?:docx?|pdf|rtf|indd)", re.I)


def read_pdf(file: InputFile) -> Iterator[LocatedArticle]:
    """Read the pages of `file` as one article, or as a Nexis export, and warn about each page without text."""
    check_file_size(file.path, MAX_BINARY_BYTES)
    with _capture_pypdf_warnings() as records:
        page_texts, title = _extract_pages(file)
    empty_pages = [str(page_number) for page_number, text in enumerate(page_texts, 1) if not text]
    if len(empty_pages) == len(page_texts):
        raise NoDocumentsError(f"{file.path} has no text layer, so it is probably a scan. Run OCR on it.")
    if empty_pages:
        listing = ", ".join(empty_pages[:_MAX_LISTED_PAGES]) + (", ..." if len(empty_pages) > _MAX_LISTED_PAGES else "")
        logger.warning("%s has no text on page %s. If a page is a scan, run OCR on it.", file.path, listing)
    if records:
        cause = _summarize_message(records[0].getMessage())
        logger.warning("%s: pypdf reported a problem, so text may be missing (%s).", file.path, cause)
    text = "\n".join(filter(None, page_texts))  # a blank line would end a sentence that continues on the next page
    return split_articles(file, text, None if _PLACEHOLDER_TITLE.fullmatch(title) else title)


def _extract_pages(file: InputFile) -> tuple[list[str], str]:
    """Return the text of each page of `file`, and its title property."""
    location = str(file.path)
    content = file.read_bytes()
    try:
        reader = pypdf.PdfReader(io.BytesIO(content))
        _check_content_size(file, reader)
        title = reader.metadata.title if reader.metadata else None
        page_texts = []
        for page_number, page in enumerate(reader.pages, 1):
            location = f"{file.path}, page {page_number}"
            page_texts.append(_normalize_text(page.extract_text()))
    except InputError:
        raise
    except FileNotDecryptedError as error:
        raise InputError(f"{file.path} is encrypted. Save a copy without a password.") from error
    except (LimitReachedError, RecursionError) as error:
        cause = _summarize_message(str(error))
        raise InputError(f"{location} exceeds a limit on size or nesting ({cause}). Save it as plain text.") from error
    except Exception as error:  # pypdf raises many built-in exception types for malformed objects
        cause = _summarize_message(str(error))
        raise InputError(f"{location} is not valid PDF ({cause}). Save or download it again.") from error
    return page_texts, _normalize_text(title) if isinstance(title, str) else ""


def _check_content_size(file: InputFile, reader: pypdf.PdfReader) -> None:
    """Enforce the limits on pages and decompressed page content, which is much faster than extracting the text."""
    if len(reader.pages) > MAX_PDF_PAGES:
        raise InputError(f"{file.path} has {len(reader.pages):,} pages, and the limit is {MAX_PDF_PAGES:,}. Split it.")
    content_size = 0
    for page in reader.pages:
        contents = page.get_contents()
        content_size += 0 if contents is None else len(contents.get_data())
        if content_size > MAX_MARKUP_BYTES:
            raise InputError(
                f"{file.path} decompresses to more than the limit of {MAX_MARKUP_BYTES:,} bytes. Split it."
            )


@contextmanager
def _capture_pypdf_warnings() -> Iterator[list[logging.LogRecord]]:
    """Yield a list that receives pypdf's warnings, which would otherwise reach standard error without a file name."""
    handler = logging.handlers.BufferingHandler(capacity=sys.maxsize)
    handler.setLevel(logging.WARNING)
    pypdf_logger = logging.getLogger("pypdf")
    pypdf_logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        pypdf_logger.removeHandler(handler)


def _normalize_text(text: str) -> str:
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return _INVALID_CHARACTER.sub("\ufffd", text).strip()


def _summarize_message(message: str) -> str:
    return " ".join(message.split())[:200]
