"""The command line. Each command forwards to a plain function, whose module is imported only when it is called."""

import atexit
import gc
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from cdecr.cli.terminal import print_warnings, sanitize_line
from cdecr.errors import CdecrError
from cdecr.inference.presets import PRESETS
lazy from cdecr.cli.convert import convert_files
lazy from cdecr.cli.explain import explain_pair
lazy from cdecr.cli.resolve import add_files, resolve_files, split_options
lazy from cdecr.cli.score import score_files
lazy from cdecr.cli.show import format_table
lazy from cdecr.cli.stored_run import StoredRun
lazy from cdecr.io.readers import InputOptions
lazy from cdecr.runtime.warning_log import collect_warnings

GC_THRESHOLD = 200_000  # allocations between two garbage collections


class _CommandGroup(click.Group):
    """Prints a `CdecrError` as one line, without a traceback."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CdecrError as error:
            raise click.ClickException(sanitize_line(error)) from error


_EXISTING_PATH = click.Path(exists=True, path_type=Path)
_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_EXISTING_DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
_OUTPUT_PATH = click.Path(path_type=Path)
_OUTPUT_FORMAT = click.Choice(["jsonl", "csv", "conll", "conllu", "brat", "rs3", "graphml"], case_sensitive=False)
_CONVERT_FORMAT = click.Choice([*_OUTPUT_FORMAT.choices, "corpus"], case_sensitive=False)

_INPUT_ARGUMENT = click.argument("input_paths", metavar="INPUT...", nargs=-1, required=True, type=_EXISTING_PATH)
_MODEL_OPTION = click.option(
    "--model", "model_directory", type=_EXISTING_DIRECTORY, metavar="PATH", help="A model that the pipeline trained."
)
_ENCODER_OPTION = click.option(
    "--encoder", metavar="PATH", help="A directory with the model's encoder, to avoid its download."
)
_DEVICE_OPTION = click.option(
    "--device", default="auto", show_default=True, metavar="NAME", help="Runs the encoder: cpu, cuda, cuda:N or mps."
)
# These set the fields of `InputOptions`
_INPUT_OPTIONS = [
    click.option("--id-column", "id", metavar="NAME", help="The column of ids.  [default: id]"),
    click.option("--text-column", "text", metavar="NAME", help="The column of texts, such as body or article.body."),
    click.option("--title-column", "title", metavar="NAME", help="The column of titles.  [default: detected]"),
    click.option("--date-column", "date", metavar="NAME", help="The column of dates.  [default: detected]"),
    click.option("--source-column", "source", metavar="NAME", help="The column of outlets.  [default: detected]"),
    click.option("--day-first", "date_order", flag_value="day", help="Read 01/02/03 as 1 February 2003."),
    click.option("--month-first", "date_order", flag_value="month", help="Read 01/02/03 as 2 January 2003."),
    click.option("--year-first", "date_order", flag_value="year", help="Read 01/02/03 as 3 February 2001."),
    click.option("--encoding", default="utf-8", show_default=True, metavar="NAME", help="The encoding of the files."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook, if several have texts."),
    click.option("--json-key", metavar="NAME", help="The key of the list of articles in a JSON object."),
    click.option("--kind", type=click.Choice(["event", "entity"]), help="The kind of mentions in annotated formats."),
    click.option(
        "--trees", type=_EXISTING_PATH, metavar="PATH", help="Discourse trees of the texts, as .dis, .rs3 or .rs4."
    ),
]
# These set the fields of `RunOptions`
_RUN_OPTIONS = [
    _MODEL_OPTION,
    click.option(
        "--entity-model",
        "entity_model_directory",
        type=_EXISTING_DIRECTORY,
        metavar="PATH",
        help="A model that the pipeline trained, for the entity mentions of the input.",
    ),
    _ENCODER_OPTION,
    _DEVICE_OPTION,
    click.option(
        "--preset",
        type=click.Choice(list(PRESETS)),
        help="The compute budget. fast is less accurate, and full has the budget of the pipeline.",
    ),
    click.option(
        "--entities/--no-entities", default=None, help="Whether to find entities, participants and locations."
    ),
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1, min_open=True, max_open=True),
        metavar="P",
        help="The score at which events merge. A higher one trades recall for precision.",
    ),
    click.option(
        "--corrections",
        "corrections_path",
        type=_EXISTING_FILE,
        metavar="FILE",
        help="Your corrections.  [default: DIR/corrections.csv, or else those of the result]",
    ),
    click.option(
        "--cache/--no-cache", "use_cache", default=True, help="Whether to use the cache in the directory CDECR_CACHE."
    ),
    click.option("--scheduler", "scheduler_address", metavar="ADDRESS", help="A Dask scheduler that runs the tasks."),
    click.option(
        "--export", "export_formats", type=_OUTPUT_FORMAT, multiple=True, help="Also write the result in this format."
    ),
]

type _Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _add_options(options: Sequence[_Decorator]) -> _Decorator:
    def decorate_command(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate_command


def _skip_final_collection() -> None:
    """Exclude all objects from the garbage collection at exit, unless triton would then report them as leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


@click.group(cls=_CommandGroup)
@click.version_option(package_name="cdecr")
def main() -> None:
    """Find which event mentions in different documents are the same event."""
    # Importing torch and pandas creates a million objects, and scanning them for cycles takes seconds.
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(_skip_final_collection)


@main.command()
@_INPUT_ARGUMENT
@click.option(
    "--out", "output_directory", required=True, type=_OUTPUT_PATH, metavar="DIR", help="The directory for the result."
)
@_add_options(_RUN_OPTIONS)
@_add_options(_INPUT_OPTIONS)
def resolve(input_paths: tuple[Path, ...], output_directory: Path, **options: Any) -> None:
    """Find the events and entities in some articles, and which articles report each.

    An INPUT is a text, a table, JSON, an HTML page, a docx or PDF file, a feed, a Nexis export, a file of CoNLL,
    CoNLL-U, brat, CAT, WEC or RST, or a directory of them. An earlier result in DIR is replaced, and its ids are kept.
    """
    resolve_files(input_paths, output_directory, *split_options(options))


@main.command()
@click.argument("directory", metavar="DIR", type=_EXISTING_DIRECTORY)
@click.argument("input_paths", metavar="[INPUT]...", nargs=-1, type=_EXISTING_PATH)
@_add_options(_RUN_OPTIONS)
@_add_options(_INPUT_OPTIONS)
def add(directory: Path, input_paths: tuple[Path, ...], **options: Any) -> None:
    """Add articles to the result in DIR, and keep its ids.

    An INPUT is as for resolve. Without one, only the corrections or the threshold are applied. The preset, the
    threshold, the entities and the exports are those of the result, unless an option replaces them.
    """
    add_files(directory, input_paths, *split_options(options))


@main.command()
@_INPUT_ARGUMENT
@click.option("--out", "output_path", required=True, type=_OUTPUT_PATH, metavar="PATH", help="A new file or directory.")
@click.option("--to", "format_name", type=_CONVERT_FORMAT, help="The format.  [default: the suffix of --out]")
@_MODEL_OPTION
@_ENCODER_OPTION
@_DEVICE_OPTION
@_add_options(_INPUT_OPTIONS)
def convert(
    input_paths: tuple[Path, ...],
    output_path: Path,
    format_name: str | None,
    model_directory: Path | None,
    encoder: str | None,
    device: str,
    **input_options: Any,
) -> None:
    """Write documents and their mentions in another format.

    An INPUT is as for resolve, or a result directory. For rs3, documents without a tree are parsed.
    --to corpus writes the corrected events of one result as train.jsonl, dev.jsonl and test.jsonl.
    """
    options = InputOptions(**input_options)
    with collect_warnings() as warnings:
        document_count = convert_files(input_paths, output_path, format_name, options, model_directory, encoder, device)
    print_warnings(warnings)
    click.echo(f"Converted {document_count:,} document(s) to {output_path}.")


@main.command()
@click.argument("table", type=_EXISTING_FILE)
@click.option(
    "--rows", "max_rows", type=click.IntRange(0), default=20, show_default=True, help="How many to print; 0 is all."
)
def show(table: Path, max_rows: int) -> None:
    """Print a Parquet TABLE of a result or of a pipeline stage, with texts instead of indices."""
    click.echo(format_table(table, max_rows or None))


@main.command()
@click.argument("directory", type=_EXISTING_DIRECTORY)
@click.argument("first")
@click.argument("second")
@click.option("--split", default="test", show_default=True, help="The split, if DIRECTORY is a pipeline run.")
@_MODEL_OPTION
@_ENCODER_OPTION
@_DEVICE_OPTION
def explain(
    directory: Path, first: str, second: str, split: str, model_directory: Path | None, encoder: str | None, device: str
) -> None:
    """Show the bridge, the discourse tree and the score of two mentions.

    DIRECTORY holds a result, or is data/runs/CORPUS. FIRST and SECOND are mentions, as DOC_ID:MENTION_ID.
    """
    run = StoredRun.from_directory(directory, split)
    with collect_warnings() as warnings:
        explanation = explain_pair(run, first, second, model_directory, encoder, device)
    print_warnings(warnings)
    click.echo(explanation)


@main.command()
@click.argument("key", type=_EXISTING_PATH)
@click.argument("response", type=_EXISTING_PATH)
@click.option(
    "--singletons",
    type=click.Choice(["keep", "drop"]),
    default="keep",
    show_default=True,
    help="Whether clusters of one mention count. Dropping applies to both files.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@_add_options(_INPUT_OPTIONS)
def score(key: Path, response: Path, singletons: str, as_json: bool, **input_options: Any) -> None:
    """Score the clusters in RESPONSE against those in KEY.

    Each is a file or directory with mentions and clusters, a result of cdecr resolve, or a table with the columns
    doc_id, start, end and cluster_id.
    """
    with collect_warnings() as warnings:
        scores = score_files(key, response, singletons=singletons == "keep", options=InputOptions(**input_options))
    print_warnings(warnings)
    click.echo(json.dumps(scores.to_percentages(), indent=2) if as_json else scores.format_table())
