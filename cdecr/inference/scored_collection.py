"""What the models compute for some articles. A result is built from it without a model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from cdecr.config import ClusteringParams
from cdecr.data import schemas
from cdecr.data.article import Article
from cdecr.data.collection import Collection
from cdecr.data.embedding_table import EmbeddingTable
from cdecr.data.offset_mapping import restore_offsets
from cdecr.models.subtopics import DocumentTfidf

type Tables = dict[str, pd.DataFrame]  # by schema name

SPAN_TABLES = ("sentences", "mentions", "edus", "entity_mentions")  # the tables that have character offsets


@dataclass(frozen=True)
class Scores:
    """The mentions of a collection and the scores of their pairs, with offsets into the normalized texts.

    Attributes:
        tables: Those of `schemas.INTERMEDIATE_SCHEMAS`, with empty embeddings.
        mention_embeddings: The table of that name, which may be on disk.
        document_tfidf: That of the documents, if it was computed.
    """

    tables: Tables
    mention_embeddings: EmbeddingTable
    document_tfidf: DocumentTfidf | None = None

    @cached_property
    def collection(self) -> Collection:
        """The documents, sentences and event mentions."""
        return Collection(self.tables["documents"], self.tables["sentences"], self.tables["mentions"])

    @property
    def unannotated_ids(self) -> set[str]:
        """The ids of the documents whose mentions are detected."""
        return set(self.tables["unannotated_documents"].doc_id)

    @property
    def clustering_params(self) -> ClusteringParams:
        """The table of that name, as an object."""
        return ClusteringParams(**self.tables["clustering_params"].iloc[0].dropna())


@dataclass(frozen=True)
class ScoredCollection:
    """All articles of a result, and the scores of the canonical ones.

    Attributes:
        articles: In input order, including blank, excluded and duplicate ones.
        article_table: A row for each of `articles`, as from `build_article_table`.
        canonical_ids: For each article that is not blank or excluded, the id of its document in `scores`.
        entity_chains: The input entity mentions with their clusters, as `add_entities` takes them.
    """

    articles: Sequence[Article]
    article_table: pd.DataFrame
    canonical_ids: Mapping[str, str]
    scores: Scores
    entity_chains: pd.DataFrame

    @cached_property
    def canonical_articles(self) -> list[Article]:
        """The article of each `doc_index`."""
        return select_articles(self.articles, self.scores.collection.documents.doc_id)

    def build_source_tables(self) -> Tables:
        """Return the tables of `scores` with the texts and offsets of `articles`."""
        tables = self.scores.tables
        span_tables = restore_offsets([tables[name] for name in SPAN_TABLES], self.canonical_articles)
        source_texts = pd.Series([article.text for article in self.canonical_articles], dtype=str)
        return {
            **tables,
            **dict(zip(SPAN_TABLES, span_tables, strict=True)),
            "documents": tables["documents"].assign(text=source_texts),
        }


def build_empty_tables() -> Tables:
    """Return a table without rows for each of `schemas.INTERMEDIATE_SCHEMAS`."""
    return {schema.name: schema.build_frame() for schema in schemas.INTERMEDIATE_SCHEMAS}


def select_articles(articles: Iterable[Article], doc_ids: Iterable[str]) -> list[Article]:
    """Return the one of `articles` for each of `doc_ids`."""
    article_by_id = {article.id: article for article in articles}
    return [article_by_id[doc_id] for doc_id in doc_ids]
