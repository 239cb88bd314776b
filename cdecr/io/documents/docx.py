"""A reader of Word documents."""

import io
import logging
import zipfile
from collections.abc import Iterator
from typing import Any

lazy import docx
lazy from docx.document import Document
lazy from docx.oxml.ns import qn

from cdecr.errors import InputError
from cdecr.io.documents.limits import (
    MAX_BINARY_BYTES,
    MAX_MARKUP_BYTES,
    check_file_size,
    check_tree_depth,
    make_nesting_error,
)
from cdecr.io.documents.text import split_articles
from cdecr.io.input_file import InputFile, NoDocumentsError
from cdecr.io.records import LocatedArticle

logger = logging.getLogger(__name__)

_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_FALLBACK_TAG = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy of a text box
_UNREAD_CONTENT = {"w:footnoteReference": "footnotes", "w:endnoteReference": "endnotes", "w:altChunk": "embedded files"}
_DEFAULT_TITLE = "Word Document"  # python-docx reports this for a file without properties


def read_docx(file: InputFile) -> Iterator[LocatedArticle]:
    """Read `file` as one article, or as a Nexis export. Paragraphs and table cells are separated by a blank line."""
    document = _open_document(file)
    body = document.element.body
    check_tree_depth(body, str(file.path))
    for tag, description in _UNREAD_CONTENT.items():
        if body.find(f".//{qn(tag)}") is not None:
            logger.warning("%s: its %s are not read.", file.path, description)
    paragraphs = _list_paragraphs(body)
    if not paragraphs:
        raise NoDocumentsError(f"{file.path} has no text. If it contains scanned images, run OCR on them.")
    return split_articles(file, "\n\n".join(text for text, _ in paragraphs), _find_title(document, paragraphs))


def _open_document(file: InputFile) -> Document:
    check_file_size(file.path, MAX_BINARY_BYTES)
    content = file.read_bytes()
    if content.startswith(_COMPOUND_FILE_SIGNATURE):
        raise InputError(f"{file.path} is encrypted or in the older .doc format. Save it as docx without a password.")
    try:
        _check_decompressed_size(file, content)
        document = docx.Document(io.BytesIO(content))
        if document.element.body is None:
            raise ValueError("no body")
    except InputError:
        raise
    except Exception as error:  # python-docx passes on the exceptions of zipfile, zlib and lxml
        cause = " ".join(str(error).split())[:200]
        if "Excessive depth" in cause:
            raise make_nesting_error(str(file.path)) from error
        raise InputError(f"{file.path} is not a valid docx file ({cause}). Save it again from Word.") from error
    return document


def _check_decompressed_size(file: InputFile, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
    total_size = sum(member.file_size for member in members)
    xml_size = sum(member.file_size for member in members if member.filename.lower().endswith((".xml", ".rels")))
    if total_size > MAX_BINARY_BYTES or xml_size > MAX_MARKUP_BYTES:
        raise InputError(
            f"{file.path} decompresses to {total_size:,} bytes, and the limit is {MAX_BINARY_BYTES:,}, "
            f"of which {MAX_MARKUP_BYTES:,} may be XML. Split it."
        )


def _list_paragraphs(body: Any) -> list[tuple[str, str | None]]:
    """Return the text and style id of each non-blank paragraph under the element `body`, in document order.

    `Document.paragraphs` and `Paragraph.text` would omit tables, text boxes, content controls and tracked insertions.
    """
    paragraph_tag = qn("w:p")
    for element in list(body.iter(_FALLBACK_TAG, qn("w:del"), qn("w:moveFrom"))):
        element.getparent().remove(element)
    paragraphs = []
    for paragraph in body.iter(paragraph_tag):
        runs = (run for run in paragraph.iter(qn("w:r")) if next(run.iterancestors(paragraph_tag)) is paragraph)
        text = "".join(run.text for run in runs).strip()
        if text:
            style_element = paragraph.find(f"{qn('w:pPr')}/{qn('w:pStyle')}")
            paragraphs.append((text, None if style_element is None else style_element.get(qn("w:val"))))
    return paragraphs


def _find_title(document: Document, paragraphs: list[tuple[str, str | None]]) -> str | None:
    """Return the first of `paragraphs` if its style is a title or top heading, or else the title property."""
    first_text, first_style_id = paragraphs[0]
    if first_style_id in ("Title", "Heading1"):
        return " ".join(first_text.split())
    title = document.core_properties.title.strip()
    return None if title in ("", _DEFAULT_TITLE) else title
