"""Telling new articles from those that a result already has."""

import itertools
import logging
from collections.abc import Sequence

from cdecr.data.article import Article
from cdecr.data.content_filter.formatting import format_ids
from cdecr.errors import InputError

logger = logging.getLogger(__name__)


def assign_article_ids(stored_articles: Sequence[Article], articles: Sequence[Article]) -> list[Article]:
    """Return `articles` with their ids in the result. One that is already stored has the stored id, and is named.

    An id that is only a position in the input does not identify an article. Such an article is matched by its text,
    title, date and columns, and otherwise gets the next free number if its id is taken.

    Raises:
        InputError: An article's own id is that of a stored article with another text.
    """
    texts_by_id = {article.id: article.text for article in stored_articles}
    stored_by_content: dict[object, list[Article]] = {}
    for article in stored_articles:
        stored_by_content.setdefault((article.text, article.title, article.date), []).append(article)
    used_ids = {*texts_by_id, *(article.id for article in articles)}
    free_ids = (str(number) for number in itertools.count(len(texts_by_id) + 1) if str(number) not in used_ids)

    renamed_articles = []
    for article in articles:
        doc_id = article.id
        if article.has_generated_id:
            copies = stored_by_content.get((article.text, article.title, article.date), [])
            if stored_id := next((copy.id for copy in copies if _has_same_origin(article, copy)), None):
                doc_id = stored_id
            elif doc_id in texts_by_id:
                doc_id = next(free_ids)
        elif texts_by_id.get(doc_id, article.text) != article.text:
            raise InputError(
                f"The result already has a document {doc_id!r}, with another text. Give the new one another id, "
                "or run cdecr resolve on all articles to replace it."
            )
        renamed_articles.append(article.model_copy(update={"id": doc_id}))
    if skipped_ids := [article.id for article in renamed_articles if article.id in texts_by_id]:
        logger.warning(
            "%s document(s) are already in the result, and stay as they are: %s.",
            f"{len(skipped_ids):,}",
            format_ids(skipped_ids),
        )
    return renamed_articles


def _has_same_origin(article: Article, stored_article: Article) -> bool:
    """Return whether no value of a shared text column differs, as the outlet or the URL of a reprint does."""
    stored_columns = stored_article.get_columns()
    return all(
        stored_columns.get(name, value) == value
        for name, value in article.get_columns().items()
        if isinstance(value, str) and isinstance(stored_columns.get(name), str)
    )
