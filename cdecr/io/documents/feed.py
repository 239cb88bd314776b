"""A reader of RSS and Atom feeds."""

import io
import logging
import re
from collections.abc import Iterator, Sequence
from typing import Any
from xml.sax import SAXParseException

lazy import feedparser
lazy from lxml import etree

from cdecr.errors import InputError
from cdecr.io.documents.datelines import parse_dateline
from cdecr.io.documents.html import extract_article
from cdecr.io.documents.limits import MAX_MARKUP_BYTES, check_file_size, check_tree_depth
from cdecr.io.input_file import InputFile, NoDocumentsError
from cdecr.io.records import LocatedArticle, make_article

logger = logging.getLogger(__name__)

FEED_SUFFIXES = (".rss", ".atom")

_PROLOG_BYTES = 65_536
_COMMENT_OR_START_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:\w+:)?(\w+)", re.DOTALL)
_FEED_END_TAG = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>")


def is_feed(file: InputFile) -> bool:
    """Return whether the root element of the XML `file` is that of RSS or Atom."""
    try:
        with file.path.open("rb") as stream:
            prolog = stream.read(_PROLOG_BYTES).replace(b"\0", b"")  # UTF-16 becomes ASCII
    except OSError as error:
        raise InputError(f"{file.path}: {error.strerror}. Check the path and its permissions.") from error
    element_names = (match[1] for match in _COMMENT_OR_START_TAG.finditer(prolog) if match[1])
    return next(element_names, None) in (b"rss", b"feed", b"RDF")


def read_feed(file: InputFile) -> Iterator[LocatedArticle]:
    """Read each entry of `file` as an article, with its link and the feed's title as columns."""
    feed = _parse_feed(file)
    feed_title = _convert_to_text(feed.feed.get("title_detail"), str(file.path))
    entry_ids = _get_entry_ids(feed.entries)
    title_only_count = 0
    for entry_number, entry in enumerate(feed.entries, 1):
        location = f"{file.path}, entry {entry_number}"
        title = _convert_to_text(entry.get("title_detail"), location)
        content_texts = [_convert_to_text(content, location) for content in entry.get("content", ())]
        text = max(content_texts, key=len, default="") or _convert_to_text(entry.get("summary_detail"), location)
        title_only_count += not text
        date_text = entry.get("published") or entry.get("updated") or ""
        date = parse_dateline(date_text)
        if date_text and date is None:
            logger.warning("%s has no date, because %r is not a full date.", location, date_text[:40])
        doc_id = file.id_prefix + (entry_ids[entry_number - 1] if entry_ids else str(entry_number))
        fields = {"id": doc_id, "text": text or title, "title": title, "date": date, "has_generated_id": not entry_ids}
        yield location, make_article(location, fields, {"link": entry.get("link"), "feed_title": feed_title or None})
    if title_only_count:
        logger.warning("%s: %d entries have no content, so their title is their text.", file.path, title_only_count)


def _parse_feed(file: InputFile) -> Any:
    """Return feedparser's result for `file`, which has at least one entry."""
    check_file_size(file.path, MAX_MARKUP_BYTES)
    is_decoded = file.options.encoding != "utf-8"
    content = (file.read_text().encode() if is_decoded else file.read_bytes()).lstrip()
    _check_structure(file, content, "utf-8" if is_decoded else None)
    try:
        # feedparser would open a `str` or `bytes` argument as a URL or path, but only reads a stream.
        feed = feedparser.parse(
            io.BytesIO(content),
            response_headers={"content-type": "application/xml; charset=utf-8"} if is_decoded else None,
            resolve_relative_uris=False,
            sanitize_html=False,
        )
    except Exception as error:  # its parser for malformed XML raises built-in exceptions
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{file.path} is not a valid feed ({cause}). Download it again.") from error
    problem = feed.get("bozo_exception")
    if isinstance(problem, SAXParseException):
        cause = f"line {problem.getLineNumber()}: invalid XML ({problem.getMessage()})"
        if not _FEED_END_TAG.search(content.replace(b"\0", b"")):
            raise InputError(f"{file.path}, {cause}, and the feed has no end tag. Download it again.")
        logger.warning("%s, %s. Its entries were recovered, and may be incomplete.", file.path, cause)
    elif problem is not None:
        logger.warning("%s: %s. If characters are wrong, pass --encoding.", file.path, problem)
    if not feed.entries:
        raise NoDocumentsError(f"{file.path} has no RSS or Atom entries. Check that it is a feed.")
    return feed


def _check_structure(file: InputFile, content: bytes, encoding: str | None) -> None:
    """Refuse `content` if it is not XML, declares entities or is nested too deeply. `encoding` overrides its own."""
    parser = etree.XMLParser(encoding=encoding, recover=True, huge_tree=True, resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        raise InputError(f"{file.path} is not XML, so it is not an RSS or Atom feed. Download it again.")
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is not None and dtd.entities():
        raise InputError(f"{file.path} declares XML entities, which are never expanded. Remove its DOCTYPE.")
    check_tree_depth(root, str(file.path))


def _get_entry_ids(entries: Sequence[Any]) -> list[str] | None:
    """Return the id or link of each of `entries`, or None if one is missing or duplicated."""
    entry_ids = [(entry.get("id") or entry.get("link") or "").strip() for entry in entries]
    return entry_ids if all(entry_ids) and len(set(entry_ids)) == len(entry_ids) else None


def _convert_to_text(content: Any, location: str) -> str:
    """Return the plain text of feedparser's `content`, which is None or has a media `type` and a `value`."""
    if content is None:
        return ""
    if "html" in content.type:
        return extract_article(content.value, location).text
    return content.value.strip() if content.type.startswith("text/") else ""
