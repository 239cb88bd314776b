"""Restoring the input of a result, and its scores, from its tables."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data import schemas
from cdecr.data.article import Article
from cdecr.data.collection import Collection
from cdecr.data.document import Document, Span
from cdecr.data.offset_mapping import normalize_offsets
from cdecr.data.text_normalization import NormalizedText
from cdecr.inference.deduplication import find_canonical_ids
from cdecr.inference.scored_collection import SPAN_TABLES, ScoredCollection, Scores, build_empty_tables, select_articles
from cdecr.results.result import Result
from cdecr.results.to_articles import convert_to_articles

_NON_WHITESPACE = re.compile(r"\S")


def has_reusable_scores(result: Result) -> bool:
    """Return whether `result.steps` has all tables, and no edit has changed or removed one of their documents."""
    if any(schema.name not in result.steps for schema in schemas.INTERMEDIATE_SCHEMAS):
        return False
    documents = result.steps["documents"]
    texts = result.documents.set_index("doc_id").text.reindex(documents.doc_id)
    return texts.tolist() == documents.text.tolist()


def restore_articles(result: Result) -> list[Article]:
    """Return the articles of `result`, with their input mentions and without the detected ones."""
    steps = build_empty_tables() | dict(result.steps)
    input_ids = _find_input_mention_ids(result, steps["documents"], steps["unannotated_documents"])
    mentions = pd.concat([result.mentions, steps["ignored_mentions"].assign(kind="event", cluster_id="")])
    input_result = replace(result, mentions=mentions[mentions.doc_id.isin(input_ids)])
    return [
        article if article.id in input_ids else article.model_copy(update={"mentions": None})
        for article in convert_to_articles(input_result, steps["input_annotations"])
    ]


def restore_scored_collection(result: Result) -> ScoredCollection:
    """Return what `result` was built from. `has_reusable_scores` must hold for it."""
    articles = restore_articles(result)
    tables = dict(result.steps)
    doc_ids = tables["documents"].doc_id
    normalized_texts = [NormalizedText.from_article(article) for article in select_articles(articles, doc_ids)]
    span_tables = normalize_offsets([tables[name] for name in SPAN_TABLES], normalized_texts)
    tables |= zip(SPAN_TABLES, span_tables, strict=True)

    sentence_spans = _split_sentence_spans(Collection(tables["documents"], tables["sentences"], tables["mentions"]))
    texts = [
        _mask_other_text(text.unwrapped_text, spans) if text.article.mentions is None else text.unwrapped_text
        for text, spans in zip(normalized_texts, sentence_spans, strict=True)
    ]
    tables["documents"] = tables["documents"].assign(text=pd.Series(texts, dtype=str))

    scored_ids = set(doc_ids)
    canonical_ids = find_canonical_ids(articles, scored_ids)
    return ScoredCollection(
        articles=articles,
        article_table=result.documents.drop(columns="story_id"),
        canonical_ids={key: canonical_id for key, canonical_id in canonical_ids.items() if canonical_id in scored_ids},
        scores=Scores(tables, tables["mention_embeddings"]),
        entity_chains=result.mentions[result.mentions.kind == "entity"],
    )


def restore_documents(stored: ScoredCollection, doc_indices: Ints) -> list[Document]:
    """Return the documents at the ascending `doc_indices` of `stored`, as they were before they were encoded."""
    collection = stored.scores.collection.select_documents(doc_indices)
    articles = [stored.canonical_articles[doc_index] for doc_index in doc_indices]
    return [
        _restore_document(article, text, spans)
        for article, text, spans in zip(
            articles, collection.documents.text, _split_sentence_spans(collection), strict=True
        )
    ]


def restore_input_entities(stored: ScoredCollection, doc_indices: Ints) -> pd.DataFrame:
    """Return the clustered input entity mentions of the documents at `doc_indices`, with normalized offsets."""
    mentions = stored.scores.tables["entity_mentions"]
    cluster_ids = stored.entity_chains[["doc_id", "mention_id", "cluster_id"]]
    return mentions[mentions.doc_index.isin(doc_indices)].merge(cluster_ids)


def _find_input_mention_ids(result: Result, documents: pd.DataFrame, unannotated_documents: pd.DataFrame) -> set[str]:
    """Return the ids of the articles that had input mentions.

    Args:
        documents: The intermediate table, which lacks excluded and duplicate articles. If it is empty, the origin of
            the mentions is unknown, and all count as input, so that none is lost.
    """
    articles = result.documents
    if documents.empty:
        return set(result.mentions.doc_id)
    is_detected = documents.doc_id.isin(unannotated_documents.doc_id)
    is_duplicate = ~articles.doc_id.isin(documents.doc_id)
    has_input_text = articles.text.isin(documents.text[~is_detected]) & ~articles.text.isin(documents.text[is_detected])
    return {
        *documents.doc_id[~is_detected],
        *articles.doc_id[is_duplicate & has_input_text],
        *result.mentions.doc_id[result.mentions.kind == "entity"],
    }


def _split_sentence_spans(collection: Collection) -> list[Sequence[Span]]:
    """Return the sentence spans of each document."""
    spans = list(zip(collection.sentences.start.tolist(), collection.sentences.end.tolist(), strict=True))
    offsets = collection.get_row_offsets(collection.sentences)
    return [spans[start:end] for start, end in pairwise(offsets)]


def _mask_other_text(text: str, spans: Iterable[Span]) -> str:
    """Return `text` with a space for each character outside the sorted `spans` that is not whitespace."""
    pieces = []
    offset = 0
    for start, end in (*spans, (len(text), len(text))):
        pieces += [_NON_WHITESPACE.sub(" ", text[offset:start]), text[start:end]]
        offset = end
    return "".join(pieces)


def _restore_document(article: Article, text: str, sentences: Sequence[Span]) -> Document:
    document = NormalizedText.from_article(article).to_document("event", lambda _: sentences)
    return replace(document, text=text, sentences=sentences)
