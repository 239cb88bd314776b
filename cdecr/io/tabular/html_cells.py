"""Extraction of the article from a text that is HTML."""

import logging
from collections.abc import Iterable

from cdecr.data.content_filter.formatting import format_ids
from cdecr.data.content_filter.markup import can_remove_markup
from cdecr.io.documents.html import extract_article, is_html
from cdecr.io.records import LocatedArticle, make_article

logger = logging.getLogger(__name__)


def extract_html_articles(located_articles: Iterable[LocatedArticle], source_name: str) -> list[LocatedArticle]:
    """Replace each HTML text in `located_articles` with its article, and log a warning that names `source_name`.

    An article's own title and date take precedence over the page's. An article with input offsets is unchanged, and
    so is one in which no text is found, whose markup the content filter then ignores.
    """
    results = []
    extracted_ids = []
    for location, article in located_articles:
        results.append((location, article))
        if not (can_remove_markup(article) and is_html(article.text)):
            continue
        page = extract_article(article.text, location)
        if not page.text.strip():
            continue
        fields = {
            "id": article.id,
            "text": page.text,
            "title": article.title or page.title,
            "date": article.date or page.date,
            "source": article.source,
            "has_generated_id": article.has_generated_id,
        }
        results[-1] = location, make_article(location, fields, article.columns)
        extracted_ids.append(article.id)
    if extracted_ids:
        logger.warning(
            "%s: extracted the article from the HTML markup of %s. Offsets refer to the text in documents.parquet.",
            source_name,
            format_ids(extracted_ids) if len(results) > 1 else "the text",
        )
    return results
