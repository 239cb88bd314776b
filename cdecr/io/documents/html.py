"""Extraction of an article from an HTML page or fragment."""

import datetime
import re
import warnings
from dataclasses import dataclass

lazy import trafilatura
lazy from lxml import etree
lazy from lxml import html as lxml_html

from cdecr.errors import InputError
from cdecr.io.documents.html_dates import find_publication_date
from cdecr.io.documents.limits import MAX_MARKUP_BYTES, check_tree_depth

# Importing trafilatura probes for a proxy library, which only its downloader needs.
warnings.filterwarnings("ignore", message="SOCKS support in urllib3")

MAX_HTML_TAGS = 200_000

_BLOCK_TAGS = (
    *("address", "article", "blockquote", "caption", "dd", "div", "dl", "dt", "figcaption", "figure", "header", "hr"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "li", "main", "ol", "p", "pre", "section", "table", "td", "th", "tr", "ul"),
)
_INLINE_TAGS = ("a", "b", "br", "cite", "code", "em", "font", "i", "small", "span", "strong", "sub", "sup", "time", "u")
_MEDIA_TAGS = ("audio", "iframe", "img", "style", "svg", "video")
_NON_CONTENT_TAGS = ("aside", "button", "footer", "nav", "select", "template")
_TRAFILATURA_BLOCK_TAGS = ("cell", "div", "head", "item", "list", "p", "quote", "row")

_KNOWN_TAGS = "|".join((*_BLOCK_TAGS, *_INLINE_TAGS, *_MEDIA_TAGS, "body", "html", "script", "title"))
_TAG = re.compile(rf"<(?P<slash>/?)(?P<name>{_KNOWN_TAGS})(?P<attributes>\s[^<>]*)?/?>", re.IGNORECASE)
_QUOTED_ATTRIBUTE = re.compile(r"""\w=["']""")
_LEADING_MARKUP = re.compile(r"\s*<(?:!doctype html|(?:html|body|div|p)[\s>])", re.IGNORECASE)
_ATTACHED_LINE_BREAK = re.compile(r"\S<br ?/?>|<br ?/?>\w|<br ?/>", re.IGNORECASE)
_PAGE_TAG = re.compile(r"<(?:html|head|body|main|nav|title)[\s>]", re.IGNORECASE)
_CONTROL_CHARACTER = re.compile(  # literal or as a character reference; lxml parses these, but refuses to copy them
    rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]|&#0*(?:[0-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d);?"
    rb"|&#x0*(?:[0-8bcef]|1[\da-f]|fff[ef])(?![\da-f]);?",
    re.IGNORECASE,
)
_PARAGRAPH_SEPARATOR = "\u2029"
_LINE_SEPARATOR = "\u2028"


@dataclass(frozen=True)
class ExtractedArticle:
    """The plain text of an article, with a blank line between paragraphs, and the metadata that the HTML states."""

    text: str
    title: str | None = None
    date: datetime.date | None = None


def is_html(text: str) -> bool:
    """Return whether `text` is an HTML page or fragment, as opposed to prose with a stray `<` or tag name."""
    if "<" not in text:
        return False
    if _LEADING_MARKUP.match(text) or _ATTACHED_LINE_BREAK.search(text):
        return True
    opened_names = set()
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        if _QUOTED_ATTRIBUTE.search(tag["attributes"] or ""):
            return True
        if name in opened_names and (tag["slash"] or name in ("br", "li", "p")):
            return True
        if not tag["slash"]:
            opened_names.add(name)
    return False


def extract_article(html: str, location: str = "HTML") -> ExtractedArticle:
    """Extract the article from `html`. Input beyond a limit raises an `InputError` that starts with `location`.

    trafilatura separates the article of a page from the rest. A fragment is taken to be the article already, so it
    loses only scripts, controls and links outside its paragraphs.
    """
    root = _parse_html(html, location)
    date = find_publication_date(root)
    if not _PAGE_TAG.search(html):
        heading = " ".join(root.xpath("string(//h1)").split())
        return ExtractedArticle(_convert_fragment_to_text(root), heading or None, date)

    etree.strip_elements(root, *_NON_CONTENT_TAGS, with_tail=False)
    page = lxml_html.tostring(root, encoding="unicode")
    title = trafilatura.extract_metadata(page, extensive=False).title
    document = trafilatura.bare_extraction(page, include_comments=False)
    if document is None or isinstance(document, dict):
        return ExtractedArticle("", title or None, date)
    return ExtractedArticle(_render_text(document.body, _TRAFILATURA_BLOCK_TAGS, "lb"), title or None, date)


def extract_page_text(html: str, location: str) -> str:
    """Return all visible text of `html`, and not only its article. `location` is as for `extract_article`."""
    root = _parse_html(html, location)
    etree.strip_elements(root, "head", "noscript", "script", "style", with_tail=False)
    return _render_text(root, _BLOCK_TAGS, "br")


def _parse_html(html: str, location: str) -> etree._Element:
    """Return the root of `html`, without comments and media, whose inline data can be most of a saved page."""
    content = html.encode(errors="replace")
    if len(content) > MAX_MARKUP_BYTES or html.count("<") > MAX_HTML_TAGS:
        raise InputError(
            f"{location}: the HTML exceeds the limit of {MAX_MARKUP_BYTES:,} bytes or {MAX_HTML_TAGS:,} tags. Split it."
        )
    content = _CONTROL_CHARACTER.sub(b" ", content)
    # Without `huge_tree`, libxml2 silently stops at a node of 10 MB, such as an embedded image.
    parser = lxml_html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(content, parser)
    if root is None:
        return lxml_html.Element("html")
    check_tree_depth(root, location)
    etree.strip_elements(root, *_MEDIA_TAGS, with_tail=False)
    return root


def _convert_fragment_to_text(root: etree._Element) -> str:
    etree.strip_elements(root, "noscript", "script", *_NON_CONTENT_TAGS, with_tail=False)
    if root.xpath("//p[normalize-space()]"):
        # Links in a container without text of its own are controls, such as `Share` and `Read more`.
        for container in root.xpath("//body[a] | //div[a] | //section[a] | //article[a]"):
            inline_texts = container.xpath(
                "text() | b//text() | em//text() | i//text() | span//text() | strong//text()"
            )
            if not "".join(inline_texts).strip():
                for link in container.xpath("a[not(.//p)]"):
                    link.drop_tree()
    return _render_text(root, _BLOCK_TAGS, "br")


def _render_text(root: etree._Element, block_tags: tuple[str, ...], line_break_tag: str) -> str:
    """Return the text of `root`, with blank lines around `block_tags` and a newline for each `line_break_tag`."""
    pieces = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in block_tags:
            pieces.append(_PARAGRAPH_SEPARATOR)
        if event == "end":
            pieces.append(element.tail or "")
        elif element.tag == line_break_tag:
            pieces.append(_LINE_SEPARATOR)
        else:
            pieces.append(element.text or "")
    text = "".join(pieces)
    if root.find(".//p") is None:  # text with only inline markup separates its paragraphs by blank lines
        text = re.sub(r"\n[ \t\r]*\n", _PARAGRAPH_SEPARATOR, text)
    lines = text.replace(_PARAGRAPH_SEPARATOR, 2 * _LINE_SEPARATOR).split(_LINE_SEPARATOR)
    text = "\n".join(" ".join(line.split()) for line in lines)
    return re.sub(r"\n{3,}", "\n\n", text).strip()
