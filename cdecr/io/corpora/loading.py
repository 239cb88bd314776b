"""One entry point for each kind of corpus, which dispatches on the param `format`.

`source` is a corpus manifest for a public corpus, and a directory for the other formats. Public corpora are stored
under `download_directory`.
"""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal

from cdecr.errors import ConfigError
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.splits import Folds, Splits
lazy from cdecr.io.corpora import combined, conll2012, gum, jsonl, litbank, treebank


def read_event_corpus(corpus_format: str, source: Path, download_directory: Path) -> Splits:
    """Return the documents, with gold event mentions, of the corpus at `source`."""
    if corpus_format == "jsonl":
        return jsonl.read_jsonl_corpus(source)
    if corpus_format == "combined":
        return combined.read_combined_events(source, download_directory)
    if corpus_format in combined.PUBLIC_EVENT_READERS:
        return combined.PUBLIC_EVENT_READERS[corpus_format](CorpusDownloader(source, download_directory))
    raise _make_format_error(corpus_format, ["jsonl", "combined", *combined.PUBLIC_EVENT_READERS])


def read_treebank(
    corpus_format: str, source: Path, download_directory: Path, genres: Collection[str] | None = None
) -> Splits:
    """Return the documents, each with a `gold_tree`, of the treebank at `source`. `genres` filters GUM's train."""
    if corpus_format == "dis":
        return treebank.read_tree_corpus(source)
    if corpus_format == "gum":
        return gum.read_gum(CorpusDownloader(source, download_directory), genres)
    raise _make_format_error(corpus_format, ["dis", "gum"])


def read_entity_corpus(
    corpus_format: str,
    source: Path,
    download_directory: Path,
    genres: Collection[str] | None = None,
    folds: Collection[int] | Literal["all"] = (0,),
) -> Folds:
    """Return the documents, with gold entity mentions, of each fold of the corpus at `source`.

    Args:
        genres: The genres of GUM to use, or None for all.
        folds: The folds of LitBank to use. Every other corpus has only fold 0.
    """
    if corpus_format == "conll":
        return {0: conll2012.read_conll_corpus(source)}
    if corpus_format == "ontogum":
        return {0: gum.read_ontogum(CorpusDownloader(source, download_directory), genres)}
    if corpus_format == "litbank":
        fold_numbers = litbank.FOLDS if folds == "all" else folds
        return litbank.read_litbank(CorpusDownloader(source, download_directory), fold_numbers)
    if corpus_format == "combined-entities":
        return {0: combined.read_combined_entities(source, download_directory, genres)}
    raise _make_format_error(corpus_format, ["conll", "ontogum", "litbank", "combined-entities"])


def _make_format_error(corpus_format: str, valid_formats: Iterable[str]) -> ConfigError:
    return ConfigError(f"format={corpus_format!r} is invalid here. Expected one of {', '.join(valid_formats)}.")
