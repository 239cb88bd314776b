"""Converting tables of spans between the normalized texts and the user's."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data.article import Article
from cdecr.data.text_normalization import NormalizedText


def restore_offsets(tables: Sequence[pd.DataFrame], articles: Sequence[Article]) -> list[pd.DataFrame]:
    """Convert tables of spans in normalized texts to the offsets, and the `text` column, of the original articles.

    Args:
        tables: Each has the columns `doc_index`, `start` and `end`. An input mention, identified by `mention_id`,
            gets exactly the span that the user gave.
        articles: The article of each `doc_index`.
    """
    row_indices_by_table = [table.groupby("doc_index").indices for table in tables]
    spans_by_table = [table[["start", "end"]].to_numpy(copy=True) for table in tables]
    for doc_index, article in enumerate(articles):
        normalized = NormalizedText.from_article(article)
        input_spans = {
            (mention.id, *normalized.map_span(mention.start, mention.end)): (mention.start, mention.end)
            for mention in article.mentions or ()
        }
        for table, row_indices_by_document, spans in zip(tables, row_indices_by_table, spans_by_table, strict=True):
            row_indices = row_indices_by_document.get(doc_index)
            if row_indices is None:
                continue
            source_spans = _map_spans_to_source(spans[row_indices], normalized)
            if input_spans and "mention_id" in table:
                keys = zip(table.mention_id.iloc[row_indices], *spans[row_indices].T.tolist(), strict=True)
                source_spans = np.array([input_spans.get(*item) for item in zip(keys, source_spans, strict=True)])
            spans[row_indices] = source_spans
    texts = [article.text for article in articles]
    return [_replace_spans(table, spans, texts) for table, spans in zip(tables, spans_by_table, strict=True)]


def normalize_offsets(tables: Sequence[pd.DataFrame], texts: Sequence[NormalizedText]) -> list[pd.DataFrame]:
    """Invert `restore_offsets`. `texts` has the normalized text of each `doc_index`."""
    unwrapped_texts = [text.unwrapped_text for text in texts]
    normalized_tables = []
    for table in tables:
        spans = table[["start", "end"]].to_numpy(copy=True)
        for doc_index, row_indices in table.groupby("doc_index").indices.items():
            text = texts[doc_index]
            if text.article.mentions:  # only input mentions may have surrounding whitespace
                spans[row_indices] = [text.map_span(*span) for span in spans[row_indices]]
            else:
                spans[row_indices] = np.searchsorted(text.source_starts, spans[row_indices])
        normalized_tables.append(_replace_spans(table, spans, unwrapped_texts))
    return normalized_tables


def _map_spans_to_source(spans: Ints, normalized: NormalizedText) -> Ints:
    """Map `spans` [span, 2] of the normalized text to the article."""
    max_offset = len(normalized.text) - 1
    first_offsets = spans[:, 0].clip(0, max_offset)
    last_offsets = (spans[:, 1] - 1).clip(0, max_offset)
    return np.column_stack([normalized.source_starts[first_offsets], normalized.source_ends[last_offsets]])


def _replace_spans(table: pd.DataFrame, spans: Ints, texts: Sequence[str]) -> pd.DataFrame:
    table = table.assign(start=spans[:, 0], end=spans[:, 1])
    if "text" in table:
        rows = table[["doc_index", "start", "end"]].to_numpy().tolist()
        table["text"] = pd.Series([texts[doc_index][start:end] for doc_index, start, end in rows], table.index, str)
    return table
