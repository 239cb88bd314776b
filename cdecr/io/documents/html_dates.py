"""The publication date of an HTML page.

On a whole page, trafilatura falls back to a copyright year, a date in the prose or that of a teaser, and completes a
month to its first day. So it receives only the metadata that states a full date, and a visible dateline is read
by the parser of all other dates.
"""

import copy
import datetime
import re

lazy import trafilatura
lazy from lxml import etree
lazy from lxml import html as lxml_html

from cdecr.io.documents.datelines import parse_dateline

_MAX_DATELINE_LENGTH = 120
_DATE_RANGE = {"min_date": "1800-01-01", "max_date": "2199-12-31"}  # the defaults are 1995 and the current date
_DATELINE_LABEL = re.compile(r"(?<![a-z])date|pubdate|publish|posted|byline|timestamp", re.IGNORECASE)
_PERIPHERAL_LABEL = re.compile(r"comment|related|sidebar|teaser|masthead|today|current", re.IGNORECASE)


def find_publication_date(root: etree._Element) -> datetime.date | None:
    """Return the date that the metadata, the URL or else a dateline of the page `root` states."""
    metadata_elements = [
        *(meta for meta in root.iter("meta") if parse_dateline(meta.get("content") or meta.get("datetime") or "")),
        *root.xpath("//link[@rel='canonical']"),
        *root.xpath("//script[@type='application/ld+json'][contains(., 'datePublished')]"),
    ]
    return _extract_date(metadata_elements) or _find_dateline_date(root)


def _extract_date(elements: list[etree._Element]) -> datetime.date | None:
    """Return the date that trafilatura finds in a page with only `elements`."""
    if not elements:
        return None
    page = lxml_html.document_fromstring("<html><head></head><body></body></html>")
    for element in elements:
        element_copy = copy.copy(element)
        element_copy.tail = None
        page.head.append(element_copy)
    date_text = trafilatura.extract_metadata(page, date_config=_DATE_RANGE, extensive=False).date
    return datetime.date.fromisoformat(date_text) if date_text else None


def _find_dateline_date(root: etree._Element) -> datetime.date | None:
    """Return the first full date in a `<time>` element or dateline of the article under `root`."""
    headline_ancestors = set(root.xpath("//h1/ancestor::*"))
    for element in root.xpath("//body//*[self::time or @class or @id or @itemprop]"):
        if element.tag != "time" and not _DATELINE_LABEL.search(_get_label(element)):
            continue
        paragraph = next(element.iterancestors("p"), element)
        if len(paragraph.xpath("normalize-space()")) > _MAX_DATELINE_LENGTH:
            continue
        containers = (container for container in (element, *element.iterancestors()) if container.tag != "body")
        if any(_is_peripheral(container) for container in containers if container not in headline_ancestors):
            continue
        date = parse_dateline(element.get("datetime") or " ".join(element.itertext()))
        if date is not None:
            return date
    return None


def _is_peripheral(element: etree._Element) -> bool:
    """Return whether `element` belongs to the site, to readers' comments or to another article."""
    if element.tag in ("header", "footer"):
        return not element.xpath("ancestor::article | ancestor::main")
    return element.tag in ("aside", "nav") or bool(_PERIPHERAL_LABEL.search(_get_label(element)))


def _get_label(element: etree._Element) -> str:
    return " ".join(element.get(attribute, "") for attribute in ("class", "id", "itemprop"))
