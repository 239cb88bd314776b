"""From articles to their scores: text preparation, and the event and entity pipelines."""

import functools
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data import schemas
from cdecr.data.article import Article, Kind
from cdecr.data.collection import Collection
from cdecr.data.content_filter.filtering import filter_content
from cdecr.data.content_filter.formatting import format_ids
from cdecr.data.content_filter.markup import describe_markup
from cdecr.data.document import Document, DocumentMention, Span
from cdecr.data.offset_mapping import restore_offsets
from cdecr.data.sentence_splitting import split_sentences
from cdecr.data.text_normalization import build_document
from cdecr.inference.deduplication import find_canonical_ids
from cdecr.inference.entity_model import EntityModel
from cdecr.inference.entity_pipeline import resolve_entities
from cdecr.inference.event_model import EventModel
from cdecr.inference.event_pipeline import EventPipeline
from cdecr.inference.incremental.context import find_footer_evidence, select_context_documents
from cdecr.inference.incremental.merging import merge_scores
from cdecr.inference.incremental.restoration import restore_documents, restore_input_entities
from cdecr.inference.presets import ComputeBudget
from cdecr.inference.scored_collection import ScoredCollection, select_articles
from cdecr.io.records import build_article_table
from cdecr.runtime.cache import Arrays, Cache
from cdecr.runtime.parallel import TaskExecutor
from cdecr.runtime.progress import track_progress

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class CollectionScorer:
    """Runs the models on articles.

    Attributes:
        load_entity_model: Is called only if an article has input entity mentions.
    """

    model: EventModel
    load_entity_model: Callable[[], EntityModel]
    budget: ComputeBudget
    cache: Cache
    executor: TaskExecutor

    def score_articles(self, articles: Sequence[Article]) -> ScoredCollection:
        """Score `articles` as one collection. Only the canonical one of some exact duplicates is encoded."""
        documents = self._filter_articles(articles)
        canonical_ids = find_canonical_ids([article for article in articles if article.id in documents])
        input_entities, entity_chains = self._cluster_entity_mentions(articles)
        collection = Collection.from_documents(self._select_canonical(articles, documents, canonical_ids))
        scores = self._pipeline.score_collection(collection, _get_raw_ids(articles), input_entities)
        return ScoredCollection(articles, build_article_table(articles), canonical_ids, scores, entity_chains)

    def score_additions(self, stored: ScoredCollection, articles: Sequence[Article]) -> ScoredCollection:
        """Return `stored` with the new `articles`, which are scored together with a few related documents of it."""
        documents = self._filter_articles(articles, find_footer_evidence(stored.articles, articles))
        all_articles = [*stored.articles, *articles]
        canonical_ids = find_canonical_ids(
            [article for article in all_articles if article.id in documents or article.id in stored.canonical_ids],
            set(stored.canonical_ids.values()),
        )
        input_entities, entity_chains = self._cluster_entity_mentions(articles)
        scores = stored.scores
        if new_documents := self._select_canonical(articles, documents, canonical_ids):
            raw_ids = _get_raw_ids(all_articles)
            embedded = self._pipeline.embed_collection(
                Collection.from_documents(new_documents), raw_ids, input_entities
            )
            context_indices = select_context_documents(scores, embedded.collection, embedded.mention_embeddings)
            context_scores = self._pipeline.score_collection(
                Collection.from_documents([*restore_documents(stored, context_indices), *new_documents]),
                raw_ids,
                pd.concat([restore_input_entities(stored, context_indices), input_entities]),
                context_ids=stored.canonical_ids.keys(),
            )
            scores = merge_scores(scores, context_scores)
        return ScoredCollection(
            all_articles,
            _concatenate_article_tables(stored.article_table, build_article_table(articles)),
            canonical_ids,
            scores,
            pd.concat([stored.entity_chains, entity_chains], ignore_index=True),
        )

    def _build_documents(self, articles: Sequence[Article], kind: Kind) -> list[Document]:
        """Return the normalized `articles` with their mentions of `kind`. Equal texts are split only once."""
        sentence_splitter = functools.cache(self._split_sentences)
        return [
            build_document(article, kind, sentence_splitter)
            for article in track_progress(articles, "Splitting sentences")
        ]

    @property
    def _pipeline(self) -> EventPipeline:
        return EventPipeline(self.model, self.budget, self.cache.with_namespace(*self.model.identity), self.executor)

    def _filter_articles(self, articles: Sequence[Article], evidence: Sequence[Article] = ()) -> dict[str, Document]:
        """Return the normalized `articles` that pass the content filter, by id, and warn about all that is excluded.

        The articles `evidence` only show which sentences recur.
        """
        _warn_about_disabled_detection(articles)
        if blank_ids := [article.id for article in articles if not article.text.strip()]:
            quoted_ids = ", ".join(map(repr, blank_ids))
            logger.warning("%d document(s) have no text, and so no events: %s.", len(blank_ids), quoted_ids)
        nonblank_articles = [article for article in articles if article.text.strip()]
        documents = self._build_documents([*nonblank_articles, *evidence], "event")
        content = filter_content(documents, _get_raw_ids(nonblank_articles))
        for message in (*describe_markup(articles), *content.warnings):
            logger.warning(message)
        evidence_ids = {article.id for article in evidence}
        return {document.id: document for document in content.documents if document.id not in evidence_ids}

    def _select_canonical(
        self, articles: Sequence[Article], documents: Mapping[str, Document], canonical_ids: Mapping[str, str]
    ) -> list[Document]:
        """Return the `documents` of the canonical `articles`. One with input mentions is trimmed to their context."""
        selected_documents = []
        for article in articles:
            if canonical_ids.get(article.id) != article.id:
                continue
            document = documents[article.id]
            if article.mentions is not None:
                entity_mentions: Sequence[DocumentMention] = ()
                if self.model.links_entities and article.get_mentions("entity"):
                    entity_mentions = build_document(article, "entity", self._split_sentences).mentions
                document = self.budget.trim_document(document, entity_mentions)
            selected_documents.append(document)
        return selected_documents

    def _split_sentences(self, text: str) -> list[Span]:
        """Return the sentence spans of `text`, from the cache if it has them."""

        def compute_entry(_missing_indices: Ints) -> Iterator[tuple[int, Arrays]]:
            yield 0, {"spans": np.array(split_sentences(text))}

        [(_, entry)] = self.cache.with_namespace("sentences").get_or_compute([text], compute_entry)
        return [(start, end) for start, end in entry["spans"].tolist()]

    def _cluster_entity_mentions(self, articles: Sequence[Article]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the clustered input entity mentions, with normalized offsets and with source offsets."""
        entity_articles = [article for article in articles if article.get_mentions("entity")]
        if not entity_articles:
            return schemas.CLUSTERS.build_frame(), schemas.RESULT_MENTIONS.build_frame()
        collection = Collection.from_documents(self._build_documents(entity_articles, "entity"))
        mentions = collection.mentions.join(resolve_entities(collection, self.load_entity_model()))
        sorted_articles = select_articles(entity_articles, collection.documents.doc_id)
        source_mentions, sentences = restore_offsets([mentions, collection.sentences], sorted_articles)
        sentence_bounds = sentences[["start", "end"]].add_prefix("sentence_")
        return mentions, source_mentions.join(sentence_bounds, on="sentence_index")


def _get_raw_ids(articles: Sequence[Article]) -> Set[str]:
    """Return the ids of the `articles` whose mentions are detected."""
    return {article.id for article in articles if article.mentions is None}


def _concatenate_article_tables(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """A column whose types differ, or that one table lacks, holds objects, so that no integer becomes a float."""
    shared_names = first.columns.intersection(second.columns)
    typed_names = [name for name in shared_names if first[name].dtype == second[name].dtype]
    tables = [table.astype(dict.fromkeys(table.columns.drop(typed_names), object)) for table in (first, second)]
    return pd.concat(tables, ignore_index=True)


def _warn_about_disabled_detection(articles: Sequence[Article]) -> None:
    """Warn about the `articles` that can have no events, because their input mentions include none."""
    ids_by_cause: dict[str, list[str]] = {}
    for article in articles:
        if article.mentions is not None and article.text.strip() and not article.get_mentions("event"):
            cause = "only entity mentions" if article.mentions else "an empty list of mentions"
            ids_by_cause.setdefault(cause, []).append(article.id)
    for cause, doc_ids in ids_by_cause.items():
        subject = "Every document has" if len(doc_ids) == len(articles) else f"{len(doc_ids):,} document(s) have"
        logger.warning(
            "%s %s, so event detection is off and finds no events in %s. "
            "To detect events, omit mentions or set it to null.",
            subject,
            cause,
            format_ids(doc_ids),
        )
