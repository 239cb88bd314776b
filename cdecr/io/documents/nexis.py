"""Splitting of a Nexis export into its articles.

The classic layout starts each article with `1 of 50 DOCUMENTS`, then has the source, the date, the title and fields
such as `BYLINE:`. Nexis Uni has the title, the source, the date and fields, then `Body`, and ends each article with
`End of Document`. In both, more fields follow the text.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cdecr.io.documents.datelines import parse_dateline
from cdecr.io.input_file import InputFile
from cdecr.io.records import LocatedArticle, make_article

logger = logging.getLogger(__name__)

_HEADER_LABELS = (
    "byline|section|length|dateline|highlight|headline|source|edition|series|column|type|name|anchors|guests"
)
_FINAL_LABELS = "load-date|language|publication-type|document-type|journal-code"  # these never start a line of text
_FOOTER_LABELS = "graphic|url|notes|subject|organization|person|geographic|company|industry|ticker|country|state|city"
_HEADER_FIELD = re.compile(rf"({_HEADER_LABELS}):\s*(.*)", re.IGNORECASE)
_CLASSIC_HEADER_FIELD = re.compile(rf"({_HEADER_LABELS.upper()}):\s*(.*)")
_CLASSIC_FINAL_FIELD = re.compile(rf"({_FINAL_LABELS.upper()}):")
_CLASSIC_FOOTER_FIELD = re.compile(rf"({_FOOTER_LABELS.upper()}|CORRECTION|CORRECTION-DATE):")
_UNI_FINAL_FIELD = re.compile(r"(?:Load-Date|Publication-Type):|Classification$|Graphic$")

_SPACE = r"[^\S\n]"
_CLASSIC_SEPARATOR = re.compile(rf"(?m)^{_SPACE}*+(?:FOCUS - )?\d+ of \d+ DOCUMENTS?{_SPACE}*$")
_CLASSIC_LABEL = re.compile(rf"(?m)^{_SPACE}*+(?:BYLINE|SECTION|LENGTH|LOAD-DATE|HEADLINE):")
_UNI_SEPARATOR = re.compile(rf"(?m)^{_SPACE}*+End of Document{_SPACE}*$")
_UNI_LABEL = re.compile(rf"(?m)^{_SPACE}*+Body{_SPACE}*$")
_LINE_BREAK = re.compile(r"\r\n?|[\f\v]")
_COVER_PAGE_LINE = re.compile(r"(?:Job Number|Client/Matter|Search Terms|Search Type|Narrowed by):")
_NAVIGATION_LINE = re.compile(r"Page \d+ of \d+|Return to List")
_COPYRIGHT_LINE = re.compile(r"(?:copyright|©|\(c\)).{0,20}\d{4}|all rights reserved", re.IGNORECASE)
_EDITION_LINE = re.compile(r"(?:\S+ ){0,4}edition\b.{0,30}|final|correction appended", re.IGNORECASE)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_ENGLISH_DATE_LINE = re.compile(rf"\b{_MONTH},? (?:\d\d?,? )?\d{{4}}", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")

_MAX_HEADER_LINES = 12  # the non-blank lines before the first field
_WRAPPED_LINE_LENGTHS = range(60, 86)  # text exports wrap at 80 columns


@dataclass(frozen=True)
class _NexisArticle:
    title: str
    source: str
    date_line: str
    fields: dict[str, str]  # by lowercase label
    body_lines: Sequence[str]


def is_nexis_export(text: str) -> bool:
    """Return whether `text` has the separator line and a field label of either layout."""
    if "DOCUMENT" not in text and "End of Document" not in text:
        return False
    text = _LINE_BREAK.sub("\n", text)
    return _is_classic_layout(text) or bool(_UNI_SEPARATOR.search(text) and _UNI_LABEL.search(text))


def parse_nexis_export(file: InputFile, text: str) -> Iterator[LocatedArticle]:
    """Yield the articles of `text`, the content of `file`. The source and the header's fields become columns."""
    text = _LINE_BREAK.sub("\n", text)
    if _is_classic_layout(text):
        _cover_page, *sections = _CLASSIC_SEPARATOR.split(text)
        articles = [_parse_classic_article(_split_lines(section)) for section in sections]
    else:
        *sections, remainder = _UNI_SEPARATOR.split(text)
        if _UNI_LABEL.search(remainder):
            logger.warning("%s: the last article has no 'End of Document', so it may be truncated.", file.path)
            sections.append(remainder)
        elif any(_split_lines(remainder)):
            logger.warning("%s: skipped the text after the last 'End of Document'.", file.path)
        articles = [_parse_uni_article(_split_lines(section)) for section in sections]

    logger.warning("%s is a Nexis export, and was split into %d article(s).", file.path, len(articles))
    for article_number, article in enumerate(articles, 1):
        location = f"{file.path}, article {article_number}"
        body = re.sub(r"\n{3,}", "\n\n", "\n".join(article.body_lines)).strip()
        date = parse_dateline(article.date_line)
        if not body:
            logger.warning("%s has no text.", location)
        if date is None:
            logger.warning("%s has no date, because %r is not a full English date.", location, article.date_line[:40])
        doc_id = f"{file.name}:{article_number}"
        fields = {"id": doc_id, "text": body, "title": article.title, "date": date, "has_generated_id": True}
        columns = {"source": article.source or article.fields.get("source")}
        columns |= {label: value for label, value in article.fields.items() if label not in ("headline", "source")}
        yield location, make_article(location, fields, columns)


def _is_classic_layout(text: str) -> bool:
    return bool(_CLASSIC_SEPARATOR.search(text) and _CLASSIC_LABEL.search(text))


def _split_lines(section: str) -> list[str]:
    """Return the stripped lines of `section`, without page numbers."""
    lines = (line.replace("\xa0", " ").strip() for line in section.split("\n"))
    return [line for line in lines if not _NAVIGATION_LINE.fullmatch(line)]


def _parse_classic_article(lines: list[str]) -> _NexisArticle:
    header_indices = [index for index, line in enumerate(lines) if line][:_MAX_HEADER_LINES]
    field_index = next((index for index in header_indices if _CLASSIC_HEADER_FIELD.match(lines[index])), None)
    if field_index is not None:
        header_indices = [index for index in header_indices if index < field_index]
    header_indices = [index for index in header_indices if not _COPYRIGHT_LINE.match(lines[index])]
    source = lines[header_indices[0]] if header_indices else ""
    date_indices = _find_date_lines(lines, header_indices[1:4])
    date_line = lines[date_indices[0]] if date_indices else ""

    title_start = (date_indices or header_indices or [-1])[0] + 1
    title_end = len(lines) if field_index is None else field_index
    title_paragraphs = _list_paragraphs(lines, title_start, title_end)
    if len(title_paragraphs) > 1 and title_paragraphs[0].start == title_start:
        del title_paragraphs[0]  # the edition, directly below the date
    while len(title_paragraphs) > 1 and _is_publication_notice(lines[title_paragraphs[0].start]):
        del title_paragraphs[0]
    if field_index is None:  # nothing marks the end of the title, so a single paragraph is the text
        title_paragraphs = title_paragraphs[:1] if len(title_paragraphs) > 1 else []
        field_index = title_paragraphs[0].stop if title_paragraphs else title_start
    title = " ".join(lines[index] for paragraph in title_paragraphs for index in paragraph)

    fields, body_start = _parse_fields(lines, field_index, _CLASSIC_HEADER_FIELD)
    body_lines = lines[body_start : _find_classic_footer(lines, body_start)]
    if body_lines:
        body_lines[0] = body_lines[0].removeprefix("BODY:")
    return _NexisArticle(fields.get("headline", title), source, date_line, fields, body_lines)


def _is_publication_notice(line: str) -> bool:
    return bool(_EDITION_LINE.fullmatch(line) or _COPYRIGHT_LINE.match(line))


def _find_classic_footer(lines: list[str], body_start: int) -> int:
    """Return the index in `lines` of the fields and copyright notice after the text that starts at `body_start`."""
    final_indices = (index for index in range(body_start, len(lines)) if _CLASSIC_FINAL_FIELD.match(lines[index]))
    footer_start = next(final_indices, len(lines))
    for paragraph in reversed(_list_paragraphs(lines, body_start, footer_start)):
        first_line = lines[paragraph.start]
        if not (_CLASSIC_FOOTER_FIELD.match(first_line) or _COPYRIGHT_LINE.match(first_line)):
            break
        footer_start = paragraph.start
    return footer_start


def _parse_uni_article(lines: list[str]) -> _NexisArticle:
    body_index = lines.index("Body") if "Body" in lines else len(lines)
    cover_indices = [index for index in range(body_index) if _COVER_PAGE_LINE.match(lines[index])]
    header_indices = [index for index in range(max(cover_indices, default=-1) + 1, body_index) if lines[index]]
    # The first line is the title, even if it resembles a field.
    field_index = next((index for index in header_indices[1:] if _HEADER_FIELD.match(lines[index])), body_index)
    copyright_index = next((index for index in header_indices[1:] if _COPYRIGHT_LINE.match(lines[index])), body_index)
    header_indices = [index for index in header_indices if index < min(field_index, copyright_index)]
    date_indices = _find_date_lines(lines, header_indices[1:])
    date_line = lines[date_indices[-1]] if date_indices else ""

    title_lines = [lines[index] for index in header_indices if not date_indices or index < date_indices[-1]]
    source = title_lines.pop() if len(title_lines) > 1 else ""
    if cover_indices:  # the last rows of the cover page precede the title
        title_lines = title_lines[-1:]

    fields, fields_end = _parse_fields(lines[:body_index], field_index, _HEADER_FIELD)
    body_start = body_index + 1 if body_index < len(lines) else fields_end
    footer_indices = (index for index in range(body_start, len(lines)) if _UNI_FINAL_FIELD.match(lines[index]))
    body_lines = lines[body_start : next(footer_indices, len(lines))]
    return _NexisArticle(" ".join(title_lines), source, date_line, fields, body_lines)


def _find_date_lines(lines: Sequence[str], indices: Sequence[int]) -> list[int]:
    """Return those of `indices` whose line has an English month and a year, or else those whose line has a year."""
    english_indices = [index for index in indices if _ENGLISH_DATE_LINE.search(lines[index])]
    return english_indices or [index for index in indices if _YEAR.search(lines[index])]


def _parse_fields(lines: Sequence[str], start: int, field_pattern: re.Pattern[str]) -> tuple[dict[str, str], int]:
    """Return the consecutive matches of `field_pattern` in `lines` from index `start`, and the index after them."""
    fields: dict[str, str] = {}
    label = None
    for index in range(start, len(lines)):
        line = lines[index]
        if match := field_pattern.match(line):
            label = match[1].lower()
            fields[label] = match[2]
        elif line and label and len(lines[index - 1]) in _WRAPPED_LINE_LENGTHS:
            fields[label] += f" {line}"
        elif line:
            return fields, index
    return fields, len(lines)


def _list_paragraphs(lines: Sequence[str], start: int, end: int) -> list[range]:
    """Return the index ranges of the runs of non-blank `lines` between the indices `start` and `end`."""
    paragraphs = []
    paragraph_start = start
    for index in range(start, end + 1):
        if index == end or not lines[index]:
            if paragraph_start < index:
                paragraphs.append(range(paragraph_start, index))
            paragraph_start = index + 1
    return paragraphs
