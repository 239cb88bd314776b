"""Detection of HTML tags, non-text elements, comments and character entities."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from html.entities import html5
from typing import NamedTuple

from cdecr.data.article import Article
from cdecr.data.content_filter.formatting import format_ids

PARAGRAPH_BREAK = "\n\n"

_MARKUP = re.compile(
    r"""<(?P<closing>/)?(?P<name>[a-z][a-z0-9]*+(?:[:-][a-z0-9]++)*+)
        (?P<attributes>\s(?:=\s*+"[^"]{0,2000}+"|=\s*+'[^']{0,2000}+'|[^<>])*+|/)?>
    | (?P<comment><!--)
    | <!doctype[^<>]*+> | <\?xml[^<>]*+> | <!\[CDATA\[ | \]\]>
    | &(?P<entity>[a-z][a-z0-9]{1,31}|\#[0-9]{1,7}|\#x[0-9a-f]{1,6});""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOSING_TAG = re.compile(r"</([a-z][a-z0-9:-]*+)\s*+>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"\s[a-z][\w:-]*+(?:=\S|\s*+=\s*+[\"'])", re.IGNORECASE)


def _split_names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_NON_TEXT_ELEMENTS = _split_names("aside button footer head iframe nav noscript script select style svg template")
_BLOCK_ELEMENTS = _NON_TEXT_ELEMENTS | _split_names(
    """address article blockquote body br caption center dd details div dl dt fieldset figcaption figure form h1 h2 h3
    h4 h5 h6 header hr html li main ol option p pre section summary table tbody td tfoot th thead title tr ul"""
)
_INLINE_ELEMENTS = _split_names(
    "a abbr b cite code em font i img input link mark meta q s small source span strong sub sup time u wbr"
)


class Replacement(NamedTuple):
    """`text` replaces the characters from `start` to `end` (exclusive), and is no longer than they are."""

    start: int
    end: int
    text: str


def can_remove_markup(article: Article) -> bool:
    """Return whether `article` has no mentions, tokens or tree, whose offsets could point into markup."""
    return article.mentions is None and article.token_spans is None and article.discourse_tree is None


def find_markup(text: str) -> Iterator[Replacement]:
    """Yield, by ascending offset, the replacements that convert `text` to plain text.

    A block-level tag becomes a paragraph break, and an entity is decoded. Scripts, styles and navigation elements
    are removed with their content. Comparisons ("a < b") and bracketed words ("<inaudible>") are not markup.
    """
    if "<" not in text and "&" not in text:
        return
    last_closing_offsets = {match[1].lower(): match.start() for match in _CLOSING_TAG.finditer(text)}
    last_comment_end = text.rfind("-->")
    offset = 0
    while match := _MARKUP.search(text, offset):
        replacement = None
        if match["name"]:
            replacement = _replace_tag(match, last_closing_offsets)
        elif match["entity"]:
            if match["entity"].startswith("#") or f"{match['entity']};" in html5:
                replacement = Replacement(*match.span(), html.unescape(match[0]))
        elif not match["comment"]:
            replacement = Replacement(*match.span(), "")
        elif last_comment_end >= match.end():
            replacement = Replacement(match.start(), text.index("-->", match.end()) + len("-->"), "")
        if replacement is not None:
            yield replacement
        offset = match.start() + 1 if replacement is None else replacement.end


def has_markup(text: str) -> bool:
    """Return whether `text` contains a tag, a comment or an entity."""
    return next(find_markup(text), None) is not None


def is_only_markup(text: str) -> bool:
    """Return whether `text` is blank once its markup is removed."""
    offset = 0
    for replacement in find_markup(text):
        if text[offset : replacement.start].strip() or replacement.text.strip():
            return False
        offset = replacement.end
    return not text[offset:].strip()


def describe_markup(articles: Iterable[Article]) -> list[str]:
    """Return a warning that names the `articles` from which markup is removed, or no warning if there are none."""
    doc_ids = [article.id for article in articles if can_remove_markup(article) and has_markup(article.text)]
    if not doc_ids:
        return []
    return [f"{len(doc_ids):,} document(s) contain HTML markup, which was not read as text: {format_ids(doc_ids)}."]


def _replace_tag(match: re.Match[str], last_closing_offsets: Mapping[str, int]) -> Replacement | None:
    """Return None if `match` is ordinary text in angle brackets."""
    name = match["name"].lower()
    attributes = match["attributes"] or ""
    is_closed_later = last_closing_offsets.get(name, -1) >= match.end()
    is_self_closing = attributes.endswith("/")
    is_bare_html_tag = not attributes.strip() and (name in _BLOCK_ELEMENTS or name in _INLINE_ELEMENTS)
    if not (
        match["closing"] or is_closed_later or is_self_closing or is_bare_html_tag or _ATTRIBUTE.search(attributes)
    ):
        return None
    end = match.end()
    if name in _NON_TEXT_ELEMENTS and is_closed_later and not (match["closing"] or is_self_closing):
        end = next(tag.end() for tag in _CLOSING_TAG.finditer(match.string, end) if tag[1].lower() == name)
    return Replacement(match.start(), end, "" if name in _INLINE_ELEMENTS else PARAGRAPH_BREAK)
