"""The Python API: from articles to their events and entities."""

import functools
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import pandas as pd

from cdecr.data import schemas
from cdecr.data.article import Article
from cdecr.data.collection import Collection
from cdecr.data.dates import DateOrder
from cdecr.data.document import DiscourseAnnotation
from cdecr.data.rst_tree import Tree
from cdecr.data.text_normalization import NormalizedText, build_document
from cdecr.errors import ConfigError
from cdecr.inference.assembly import assemble_result
from cdecr.inference.collection_scorer import CollectionScorer
from cdecr.inference.entity_model import MANIFEST_NAME as ENTITY_MANIFEST_NAME
from cdecr.inference.entity_model import PRETRAINED_ENTITY_DIRECTORY, EntityModel, read_entity_model
from cdecr.inference.event_model import EventModel, read_event_model
from cdecr.inference.model_directory import PRETRAINED_DIRECTORY, PRETRAINED_SMALL_DIRECTORY
from cdecr.inference.presets import PRESETS, Preset
from cdecr.inference.scored_collection import ScoredCollection, select_articles
from cdecr.inference.updating import (
    CorrectionsInput,
    check_threshold,
    open_stored_result,
    select_corrections,
    update_result,
)
from cdecr.io.input_file import InputOptions
from cdecr.io.tabular.in_memory import ArticleInput, parse_articles, parse_input
from cdecr.models.discourse.document_parsing import parse_documents
from cdecr.results.exports import list_stored_formats, serialize_exports
from cdecr.results.result import Result
from cdecr.results.span_groups import write_span_groups
from cdecr.results.storage import check_output_directory, read_previous_result, save_result
from cdecr.runtime.cache import NO_CACHE, Cache
from cdecr.runtime.hashing import compute_hash
from cdecr.runtime.parallel import create_executor
from cdecr.runtime.spill import get_spill_directory
from cdecr.runtime.warning_log import collect_warnings

logger = logging.getLogger(__name__)

OptionalPath = str | PathLike[str] | None


class Resolver:
    """Detects the event and entity mentions of articles, and clusters those that refer to the same thing.

    The pretrained model for input entity mentions is loaded on first use.

    >>> result = Resolver.load().resolve([{"id": "a", "text": "A fire closed the mill."}, ...])
    """

    def __init__(
        self,
        model: EventModel,
        preset: Preset = "default",
        entity_model: EntityModel | None = None,
        *,
        entities: bool = True,
        cache: OptionalPath | bool = True,
        scheduler: str | None = None,
    ) -> None:
        """Use models that are already loaded. `load` describes the other arguments."""
        if preset not in PRESETS:
            raise ConfigError(f"Unknown preset {preset!r}. Choose one of {', '.join(PRESETS)}.")
        self.model = model
        self.preset = preset
        self.entity_model = entity_model
        self.entities = entities
        self.scheduler = scheduler
        self.cache = NO_CACHE if cache is False else Cache.from_directory(None if cache is True else cache)
        self._pretrained_directory: Path | None = None  # that of `model`, if it is a pretrained one

    @classmethod
    def load(
        cls,
        model: OptionalPath = None,
        *,
        preset: Preset = "default",
        encoder: str | None = None,
        entity_model: OptionalPath = None,
        entities: bool = True,
        cache: OptionalPath | bool = True,
        scheduler: str | None = None,
        device: str = "auto",
    ) -> Self:
        """Load a resolver from model directories.

        Args:
            model: An event model's directory, or None for the pretrained one. An entity model's directory is taken
                as `entity_model`.
            preset: The compute budget: fast, default or full. Without `model` and `encoder`, fast resolves raw text
                with the small pretrained model.
            encoder: A directory with a copy of the event model's encoder.
            entity_model: An entity model's directory, or None for the pretrained one.
            entities: Whether to detect entities, link them across documents, and find participants and locations.
            cache: The cache directory, True for the default directory, or False for no cache.
            scheduler: The address of a Dask scheduler, whose workers then run the encoder.
            device: The device of the encoders, also on each Dask worker: cpu, cuda, cuda:N, mps, or auto for a GPU
                that works and otherwise the CPU.

        Raises:
            ConfigError: If `device` is unknown or unusable.
            ModelError: If a model or its encoder is missing, corrupt or of a newer format version.
        """
        if model is not None and entity_model is None and Path(model, ENTITY_MANIFEST_NAME).exists():
            entity_model = model
            model = None
        is_small = preset == "fast" and encoder is None
        pretrained_directory = PRETRAINED_SMALL_DIRECTORY if is_small else PRETRAINED_DIRECTORY
        event_model = read_event_model(pretrained_directory if model is None else Path(model), encoder, device)
        loaded_entity_model = None if entity_model is None else _load_entity_model(Path(entity_model), event_model)
        resolver = cls(event_model, preset, loaded_entity_model, entities=entities, cache=cache, scheduler=scheduler)
        resolver._pretrained_directory = pretrained_directory if model is None else None
        return resolver

    def resolve(
        self,
        documents: ArticleInput,
        *,
        previous: Result | OptionalPath = None,
        corrections: CorrectionsInput = None,
        threshold: float | None = None,
        date_order: DateOrder | None = None,
        id_column: str | None = None,
        text_column: str | None = None,
        title_column: str | None = None,
        date_column: str | None = None,
        source_column: str | None = None,
    ) -> Result:
        """Resolve `documents` as one collection.

        Args:
            documents: `Article` objects, records like those of the JSON Lines format, strings, a DataFrame, or spaCy
                documents, which get the clusters as span groups.
            previous: An earlier result or its directory, whose ids are kept.
            corrections: A corrections file or its table. The default is the file corrections.csv in the directory
                `previous`, or else the corrections of `previous`.
            threshold: The score at which clusters merge, between 0 and 1. A higher one trades recall for precision.
            date_order: The first component of a date such as 01/02/03: day, month or year. By default, the other
                dates must determine it.
            id_column: The column of ids in a DataFrame or in records. It is detected by default, as are the others.

        Returns:
            The tables, with offsets into `documents.text`, which is the input text unless that is HTML. `notes` has
            the warnings of this call.
        """
        check_threshold(threshold)
        directory = None
        with collect_warnings() as warnings:
            if isinstance(previous, str | PathLike):
                directory = Path(previous)
                previous = read_previous_result(directory)
            correction_table = select_corrections(corrections, previous, directory)
            options = _build_options(date_order, id_column, text_column, title_column, date_column, source_column)
            articles, spacy_docs = parse_input(documents, options)
            result = assemble_result(self._score_articles(articles), correction_table, threshold, previous)
            write_span_groups(result, [article.id for article in articles], spacy_docs)
        return replace(result, notes=warnings)

    def add(
        self,
        directory: str | PathLike[str],
        documents: ArticleInput = (),
        *,
        corrections: CorrectionsInput = None,
        threshold: float | None = None,
        date_order: DateOrder | None = None,
        id_column: str | None = None,
        text_column: str | None = None,
        title_column: str | None = None,
        date_column: str | None = None,
        source_column: str | None = None,
    ) -> Result:
        """Add `documents` to the result in `directory`, as `cdecr add` does, and return the new result.

        The other arguments are those of `resolve`. The default `threshold` is that of the stored result.
        """
        directory = Path(directory)
        with collect_warnings() as warnings:
            options = _build_options(date_order, id_column, text_column, title_column, date_column, source_column)
            articles, spacy_docs = parse_input(documents, options)
        with open_stored_result(directory) as previous:
            check_output_directory(directory, schemas.INTERMEDIATE_SCHEMAS)
            correction_table = select_corrections(corrections, previous, directory)
            result, doc_ids = update_result(previous, articles, self.score_additions, correction_table, threshold)
            save_result(result, directory, serialize_exports(result, list_stored_formats(directory), self.parse))
        write_span_groups(result, doc_ids, spacy_docs)
        return replace(result, notes=[*warnings, *result.notes])

    def parse(self, documents: ArticleInput, *, date_order: DateOrder | None = None) -> list[Article]:
        """Return `documents` as articles, with a predicted `discourse_tree` for each that has text and no tree.

        `documents` and `date_order` are as for `resolve`.
        """
        articles = parse_articles(documents, date_order)
        unparsed_articles = [article for article in articles if article.needs_tree]
        if not unparsed_articles:
            return articles
        collection = Collection.from_documents(map(build_document, unparsed_articles))
        trees = parse_documents(collection, self.model.encoder, self.model.segmenter, self.model.parser)
        sorted_articles = select_articles(unparsed_articles, collection.documents.doc_id)
        parsed_by_id = {}
        for tree, article in zip(trees.itertuples(), sorted_articles, strict=True):
            source_starts = NormalizedText.from_article(article).source_starts
            edu_starts = [0, *source_starts[tree.starts[1:]]]
            annotation = DiscourseAnnotation.from_tree(edu_starts, Tree(tree.splits, tree.labels))
            parsed_by_id[article.id] = article.model_copy(update={"discourse_tree": annotation})
        return [parsed_by_id.get(article.id, article) for article in articles]

    def score_additions(
        self, stored: ScoredCollection | None, stored_articles: Sequence[Article], new_articles: Sequence[Article]
    ) -> tuple[ScoredCollection, bool]:
        """Implement `ArticleScorer` for `update_result`. The scores of another model are replaced, not extended."""
        articles = [*stored_articles, *new_articles]
        if stored is not None:
            stored_settings = stored.scores.tables["run_settings"].iloc[0]
            model = self._select_model(articles)
            settings = self._build_run_settings(model)
            if stored_settings.model_hash == settings.model_hash.item():
                stored.scores.tables["run_settings"] = settings
                with self._open_scorer(model, needs_cache=True) as scorer:
                    return scorer.score_additions(stored, new_articles), True
            if settings.is_pretrained.item() and not stored_settings.is_pretrained:
                raise ConfigError(
                    "The result was not made with a pretrained model. Pass its model with --model or to Resolver.load."
                )
        logger.warning(
            "The result has no scores of this model, so its %s document(s) were resolved again. Its ids are kept.",
            f"{len(stored_articles):,}",
        )
        return self._score_articles(articles), False

    def _score_articles(self, articles: Sequence[Article]) -> ScoredCollection:
        model = self._select_model(articles)
        with self._open_scorer(model) as scorer:
            scored = scorer.score_articles(articles)
        scored.scores.tables["run_settings"] = self._build_run_settings(model)
        return scored

    def _select_model(self, articles: Sequence[Article]) -> EventModel:
        """With only input mentions, few sentences are encoded, so the larger pretrained model is fast enough."""
        has_raw_text = any(article.mentions is None and article.text.strip() for article in articles)
        is_small = self._pretrained_directory == PRETRAINED_SMALL_DIRECTORY
        model = self._large_model if is_small and articles and not has_raw_text else self.model
        return model if self.entities else model.without_entities()

    @functools.cached_property
    def _large_model(self) -> EventModel:
        return read_event_model(PRETRAINED_DIRECTORY, None, self.model.encoder.config.device)

    def _build_run_settings(self, model: EventModel) -> pd.DataFrame:
        model_hash = compute_hash(model.settings, model.clustering, model.checksums)
        is_pretrained = self._pretrained_directory is not None
        return schemas.RUN_SETTINGS.build_frame([(model_hash, is_pretrained, self.preset, self.entities)])

    @contextmanager
    def _open_scorer(self, model: EventModel, *, needs_cache: bool = False) -> Iterator[CollectionScorer]:
        """Yield a scorer for `model`. With `needs_cache`, a temporary cache replaces a disabled one."""
        with create_executor(self.scheduler) as executor, ExitStack() as stack:
            cache = self.cache
            if needs_cache and cache.directory is None:
                cache = Cache(Path(stack.enter_context(TemporaryDirectory(dir=get_spill_directory()))))
            yield CollectionScorer(model, self._get_entity_model, PRESETS[self.preset], cache, executor)
        self.cache.prune()

    def _get_entity_model(self) -> EntityModel:
        if self.entity_model is None:
            self.entity_model = _load_entity_model(PRETRAINED_ENTITY_DIRECTORY, self.model)
        return self.entity_model


def _build_options(date_order: DateOrder | None, *column_names: str | None) -> InputOptions:
    """`column_names` are those of the id, the text, the title, the date and the source."""
    id_name, text_name, title_name, date_name, source_name = column_names
    return InputOptions(
        id=id_name, text=text_name, title=title_name, date=date_name, source=source_name, date_order=date_order
    )


def _load_entity_model(directory: Path, event_model: EventModel) -> EntityModel:
    """Load the model in `directory` on the device of `event_model`. An encoder of both is read from one location."""
    loaded_config = event_model.encoder.config
    return read_entity_model(directory, {event_model.settings.encoder.name: loaded_config.name}, loaded_config.device)
