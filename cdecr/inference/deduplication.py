"""Exact duplicates: of the articles with equal text and mentions, only the canonical one is resolved."""

import datetime
from collections.abc import Container, Hashable, Mapping, Sequence

import pandas as pd

from cdecr.data.article import Article, Kind, Mention
from cdecr.models.events.clustering.near_duplicates import MIN_DISTINCTIVE_CHARACTERS


def find_canonical_ids(articles: Sequence[Article], preferred_ids: Container[str] = ()) -> dict[str, str]:
    """Map the id of each of `articles` to that of its earliest exact duplicate, which may be the article itself.

    A duplicate in `preferred_ids` wins over an earlier one.
    """
    canonical_id_by_key: dict[Hashable, str] = {}
    canonical_ids = {}
    for article in sorted(articles, key=lambda item: (item.id not in preferred_ids, _get_canonical_rank(item))):
        canonical_ids[article.id] = canonical_id_by_key.setdefault(_build_duplicate_key(article), article.id)
    return canonical_ids


def expand_to_duplicates(
    mentions: pd.DataFrame, articles: Sequence[Article], canonical_ids: Mapping[str, str], kind: Kind
) -> pd.DataFrame:
    """Repeat the mentions of each canonical article for its duplicates.

    Args:
        mentions: Mentions of `kind` in the canonical articles.
        articles: All articles. One without an entry in `canonical_ids` gets no rows.
        canonical_ids: The result of `find_canonical_ids`.

    Returns:
        The mentions of `articles` in input order, with their own `doc_id` and `mention_id`. The new column
        `mention_index` is the index of the corresponding row of `mentions`.
    """
    rows_by_doc_id = mentions.groupby("doc_id").indices
    canonical_mention_ids = mentions.mention_id.to_numpy(object)
    article_by_id = {article.id: article for article in articles}
    rows: list[int] = []
    doc_ids: list[str] = []
    mention_ids: list[str] = []
    for article in articles:
        canonical_id = canonical_ids.get(article.id)
        if canonical_id is None or canonical_id not in rows_by_doc_id:
            continue
        canonical_rows = rows_by_doc_id[canonical_id]
        row_by_mention_id = dict(zip(canonical_mention_ids[canonical_rows], canonical_rows.tolist(), strict=True))
        if input_mentions := article.get_mentions(kind):
            matches = _match_mention_ids(article, article_by_id[canonical_id], kind)
            row_by_mention_id = {
                mention.id: row_by_mention_id[matches[mention.id]]
                for mention in input_mentions
                if matches[mention.id] in row_by_mention_id  # a correction may ignore it
            }
        rows += row_by_mention_id.values()
        mention_ids += row_by_mention_id.keys()
        doc_ids += [article.id] * len(row_by_mention_id)
    table = mentions.iloc[rows].reset_index(names="mention_index")
    return table.assign(doc_id=pd.Series(doc_ids, dtype=str), mention_id=pd.Series(mention_ids, dtype=str))


def _get_canonical_rank(article: Article) -> tuple[datetime.date, bool, str]:
    """The lowest rank is canonical: the earliest date, and then the first title."""
    return article.date or datetime.date.max, not article.title, article.title or ""


def _build_duplicate_key(article: Article) -> Hashable:
    spans = None
    if article.mentions is not None:
        spans = tuple(sorted((mention.kind, mention.start, mention.end) for mention in article.mentions))
    # A short text can report another event on another date.
    date = article.date if len(article.text) < MIN_DISTINCTIVE_CHARACTERS else None
    annotations = repr((article.token_spans, article.discourse_tree))
    return article.text, spans, date, annotations


def _match_mention_ids(duplicate: Article, canonical: Article, kind: Kind) -> dict[str, str]:
    """Map the id of each mention of `kind` in `duplicate` to that of the mention of `canonical` with the same span."""
    pairs = zip(_sort_mentions(duplicate, kind), _sort_mentions(canonical, kind), strict=True)
    return {mention.id: canonical_mention.id for mention, canonical_mention in pairs}


def _sort_mentions(article: Article, kind: Kind) -> list[Mention]:
    return sorted(article.get_mentions(kind), key=lambda mention: (mention.start, mention.end))
