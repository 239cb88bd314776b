"""`cdecr resolve` and `cdecr add`: from input files to a result directory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from cdecr.cli.summary import format_summary
from cdecr.cli.terminal import print_warnings
from cdecr.data.article import Article
from cdecr.data.schemas import INTERMEDIATE_SCHEMAS
from cdecr.errors import ConfigError
from cdecr.inference.presets import Preset
from cdecr.inference.updating import open_stored_result, select_corrections, update_result
from cdecr.io.readers import InputOptions, read_inputs
from cdecr.results.exports import list_export_files, list_stored_formats, serialize_exports
from cdecr.results.result import Result
from cdecr.results.storage import REPORT_NAME, check_output_directory, read_previous_result, save_result
from cdecr.results.transaction import lock_result_directory, read_consistently
from cdecr.runtime.warning_log import collect_warnings
lazy from cdecr.inference.resolver import Resolver  # it imports torch, which takes seconds


@dataclass(frozen=True)
class RunOptions:
    """The options of both commands. None stands for the default, which `add` takes from the stored result."""

    model_directory: Path | None
    entity_model_directory: Path | None
    encoder: str | None
    device: str
    preset: Preset | None
    entities: bool | None
    threshold: float | None
    corrections_path: Path | None
    use_cache: bool
    scheduler_address: str | None
    export_formats: Sequence[str]

    @cached_property
    def resolver(self) -> Resolver:
        """The resolver for these options, which is loaded on first use."""
        with collect_warnings() as warnings:
            resolver = Resolver.load(
                self.model_directory,
                preset=self.preset or "default",
                encoder=self.encoder,
                entity_model=self.entity_model_directory,
                entities=self.entities is not False,
                cache=self.use_cache,
                scheduler=self.scheduler_address,
                device=self.device,
            )
        print_warnings(warnings)
        return resolver


def split_options(options: Mapping[str, Any]) -> tuple[RunOptions, InputOptions]:
    """Divide the parsed `options` of a command between their two classes."""
    run_options = {field.name: options[field.name] for field in fields(RunOptions)}
    input_options = {name: value for name, value in options.items() if name not in run_options}
    return RunOptions(**run_options), InputOptions(**input_options)


def resolve_files(
    input_paths: Sequence[Path], directory: Path, options: RunOptions, input_options: InputOptions
) -> None:
    """Resolve the articles in `input_paths`, and replace any result in `directory`."""
    articles = _read_articles(input_paths, input_options)
    # The lock creates the directory, so what can fail early comes first.
    read_consistently(directory, lambda: _check_directory(directory, articles, options))
    click.echo(f"Resolving {len(articles):,} document(s). The first run downloads the encoder.", err=True)
    resolver = options.resolver
    with lock_result_directory(directory):
        with collect_warnings() as warnings:
            previous = read_previous_result(directory)
            corrections = select_corrections(options.corrections_path, previous, directory)
        print_warnings(warnings)
        result = resolver.resolve(articles, previous=previous, corrections=corrections, threshold=options.threshold)
        _write_result(result, directory, options)


def add_files(directory: Path, input_paths: Sequence[Path], options: RunOptions, input_options: InputOptions) -> None:
    """Add the articles in `input_paths` to the result in `directory`. Without new ones, no model is loaded."""
    articles = _read_articles(input_paths, input_options) if input_paths else []
    if not input_paths and (options.preset or options.entities is not None):
        raise ConfigError("--preset and --entities need an INPUT. To change them for a result, run cdecr resolve.")
    with open_stored_result(directory) as previous:
        options = _apply_stored_options(options, previous, directory)
        _check_directory(directory, articles, options)
        with collect_warnings() as warnings:
            corrections = select_corrections(options.corrections_path, previous, directory)
        print_warnings(warnings)
        result, _ = update_result(
            previous,
            articles,
            lambda *arguments: options.resolver.score_additions(*arguments),
            corrections,
            options.threshold,
        )
        _write_result(result, directory, options)


def _read_articles(input_paths: Sequence[Path], options: InputOptions) -> list[Article]:
    with collect_warnings() as warnings:
        articles = read_inputs(input_paths, options)
    print_warnings(warnings)
    return articles


def _check_directory(directory: Path, articles: Sequence[Article], options: RunOptions) -> None:
    has_entities = any(article.get_mentions("entity") for article in articles)
    check_output_directory(directory, INTERMEDIATE_SCHEMAS, has_entities, list_export_files(options.export_formats))


def _apply_stored_options(options: RunOptions, previous: Result, directory: Path) -> RunOptions:
    """Return `options` with the preset, the entities and the exports of `previous` in place of the defaults."""
    options = replace(options, export_formats=options.export_formats or list_stored_formats(directory))
    if "run_settings" not in previous.steps:
        return options
    settings = previous.steps["run_settings"].iloc[0]
    entities = bool(settings.entities) if options.entities is None else options.entities
    return replace(options, preset=options.preset or settings.preset, entities=entities)


def _write_result(result: Result, directory: Path, options: RunOptions) -> None:
    with collect_warnings() as warnings:
        exports = serialize_exports(result, options.export_formats, lambda articles: options.resolver.parse(articles))
    print_warnings([*result.notes, *warnings])
    save_result(result, directory, exports)
    click.echo(format_summary(result))
    click.echo(f"Open {directory / REPORT_NAME} to read them all.")
