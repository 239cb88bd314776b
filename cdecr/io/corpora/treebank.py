"""A treebank in a local directory, with one .dis, .rs3 or .rs4 file for each document."""

from dataclasses import replace
from pathlib import Path

from cdecr.data.document import SPLITS, Document
from cdecr.data.text_normalization import build_document
from cdecr.errors import InputError
from cdecr.io.corpora.splits import Splits
from cdecr.io.formats.rst import TREE_SUFFIXES, read_tree_article
from cdecr.io.input_file import InputFile


def read_tree_corpus(directory: Path) -> Splits:
    """Return the normalized documents of the tree files in the subdirectories train, dev and test of `directory`."""
    splits = {}
    for split in SPLITS:
        paths = sorted((directory / split).glob("[!.]*"))
        splits[split] = [_read_tree_document(path) for path in paths if path.suffix.lower() in TREE_SUFFIXES]
    for split, documents in splits.items():
        if not any(document.gold_tree and document.gold_tree.splits for document in documents):
            raise InputError(f"{directory / split} has no .dis, .rs3 or .rs4 file with two EDUs or more. Add one.")
    return splits


def _read_tree_document(path: Path) -> Document:
    """The formats mark no sentences, so these are the sentence splitter's that start at an EDU boundary."""
    document = build_document(read_tree_article(InputFile.from_path(path), require_complete=True))
    # As `discourse`, the tree would replace the predictions of the segmenter and the parser.
    return replace(document, discourse=None, gold_tree=document.discourse)
