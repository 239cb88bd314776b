"""`cdecr convert`: articles and results in other formats."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from cdecr.errors import CdecrError
from cdecr.inference.deduplication import find_canonical_ids
from cdecr.io.readers import InputOptions
from cdecr.io.result_manifest import MANIFEST_NAME
from cdecr.io.tabular.articles import serialize_jsonl
from cdecr.io.writers import FORMATS, serialize_articles
from cdecr.results.corrections.training_data import build_training_splits
from cdecr.results.storage import MOVE_OR_CHANGE_OUTPUT, read_result
from cdecr.results.to_articles import convert_to_articles, read_input_annotations, read_inputs_or_results
from cdecr.results.transaction import STAGING_PREFIX
from cdecr.runtime.files import wrap_write_errors
lazy from cdecr.inference.resolver import Resolver  # it imports torch, which takes seconds

CORPUS_FORMAT = "corpus"  # the corrected events of one result, as the splits of a training corpus
CONVERT_FORMATS = (*FORMATS, CORPUS_FORMAT)


def convert_files(
    input_paths: Sequence[Path],
    output_path: Path,
    format_name: str | None,
    options: InputOptions,
    model_directory: Path | None,
    encoder: str | None,
    device: str = "auto",
) -> int:
    """Write the documents of `input_paths` to `output_path`, and return their count.

    Args:
        format_name: One of `CONVERT_FORMATS`. The default is the suffix of `output_path`.
        model_directory: The model that parses the documents without a tree, for rs3. The default is the pretrained one.
        encoder: A directory that replaces the name of the model's encoder.
        device: The device of the encoder, as for `Resolver.load`.
    """
    format_name = format_name or output_path.suffix.lower().removeprefix(".")
    if format_name not in CONVERT_FORMATS:
        format_names = ", ".join(CONVERT_FORMATS)
        raise CdecrError(f"Cannot infer a format from --out {output_path}. Pass --to with one of {format_names}.")
    _check_output_is_new(output_path)
    if format_name == CORPUS_FORMAT:
        return _write_training_corpus(input_paths, output_path)
    articles = read_inputs_or_results(input_paths, options)
    if format_name == "rs3" and any(article.needs_tree for article in articles):
        articles = Resolver.load(model_directory, encoder=encoder, device=device).parse(articles)
    result = read_result(input_paths[0]) if format_name == "graphml" and _is_single_result(input_paths) else None
    write_new_output(serialize_articles(articles, format_name, result), output_path)
    return len(articles)


def write_new_output(content: str | Mapping[str, str], output_path: Path) -> None:
    """Write `content` atomically to `output_path`, which must not exist or must be an empty directory.

    Args:
        content: The text of a file, or the texts of a directory by file name. A directory with one tree becomes a
            file if `output_path` ends in .rs3.
    """
    if not isinstance(content, str) and output_path.suffix.lower() == ".rs3":
        tree_texts = [text for file_name, text in content.items() if file_name.endswith(".rs3")]
        if len(tree_texts) == 1:
            content = tree_texts[0]
    with wrap_write_errors(output_path):
        output_path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=STAGING_PREFIX, dir=output_path.parent) as staging_directory:
            staged_path = Path(staging_directory, "output")
            _write_content(content, staged_path)
            _check_output_is_new(output_path)
            if output_path.is_dir():
                output_path.rmdir()
            staged_path.rename(output_path)


def _is_single_result(input_paths: Sequence[Path]) -> bool:
    return len(input_paths) == 1 and (input_paths[0] / MANIFEST_NAME).exists()


def _write_training_corpus(input_paths: Sequence[Path], output_directory: Path) -> int:
    """Write the corrected events of the one result in `input_paths`, and return the number of documents written."""
    if not _is_single_result(input_paths):
        raise CdecrError(f"--to {CORPUS_FORMAT} takes exactly one INPUT, the directory of a result with corrections.")
    result = read_result(input_paths[0])
    articles = convert_to_articles(result, read_input_annotations(input_paths[0]))
    splits = build_training_splits(result, articles, find_canonical_ids(articles))
    texts_by_file_name = {f"{name}.jsonl": serialize_jsonl(split) for name, split in splits.items()}
    write_new_output(texts_by_file_name, output_directory)
    return sum(map(len, splits.values()))


def _check_output_is_new(output_path: Path) -> None:
    with wrap_write_errors(output_path):
        if not os.path.lexists(output_path):
            return
        if not output_path.is_dir() or any(output_path.iterdir()):
            raise CdecrError(f"{output_path} exists, and would be overwritten. {MOVE_OR_CHANGE_OUTPUT}")


def _write_content(content: str | Mapping[str, str], path: Path) -> None:
    if isinstance(content, str):
        path.write_bytes(content.encode())
        return
    path.mkdir()
    for file_name, text in content.items():
        (path / file_name).write_bytes(text.encode())
