"""Entity corpora in the CoNLL-2012 format, such as OntoNotes and ARRAU, with discourse trees if the user has them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from cdecr.data.article import Mention
from cdecr.data.document import SPLITS, DiscourseAnnotation, Document
from cdecr.data.edu_alignment import find_edu_starts, keep_alphanumeric
from cdecr.data.text_normalization import NormalizedText
from cdecr.errors import InputError
from cdecr.io.corpora.entity_documents import convert_conll_document
from cdecr.io.corpora.splits import Splits
from cdecr.io.formats.conll2012 import assign_document_ids
from cdecr.io.formats.conll2012_parser import parse_conll
from cdecr.io.formats.rst import TREE_SUFFIXES, ParsedTree, index_trees
from cdecr.io.input_file import InputFile
from cdecr.io.records import make_article
from cdecr.runtime.files import read_text

_SPLIT_DIRECTORY_NAMES = {"train": ("train",), "dev": ("dev", "development"), "test": ("test",)}


def read_conll_corpus(directory: Path) -> Splits:
    """Read the normalized documents of the files named `*conll`, at any depth of train, dev and test in `directory`.

    If `directory` has tree files, at any depth, every document gets its `gold_tree` from them.
    """
    splits: Splits = {}
    paths_by_id: dict[str, Path] = {}
    for split in SPLITS:
        splits[split] = []
        for path in _find_split_files(directory, split):
            conll_documents = parse_conll(read_text(path), path)
            for conll, default_id in zip(conll_documents, assign_document_ids(conll_documents, path.stem), strict=True):
                doc_id = conll.name or default_id
                if doc_id in paths_by_id:
                    raise InputError(f"{path}: duplicate document {doc_id}, also in {paths_by_id[doc_id]}. Remove one.")
                paths_by_id[doc_id] = path
                splits[split].append(convert_conll_document(doc_id, conll, path))
        if not any(document.mentions for document in splits[split]):
            raise InputError(f"{directory / split} has no CoNLL-2012 file with mentions. Add one, named NAME.conll.")

    tree_files = [InputFile.from_path(path) for path in sorted(_find_files(directory, TREE_SUFFIXES))]
    trees = index_trees(tree_files, require_complete=True)
    for documents in splits.values():
        for index, document in enumerate(documents):
            path = paths_by_id[document.id]
            gold_tree = _find_gold_tree(document, trees, path, directory) if trees else None
            documents[index] = _normalize_document(replace(document, gold_tree=gold_tree), path)
    return splits


def _find_split_files(directory: Path, split: str) -> list[Path]:
    split_directories = [path for path in directory.glob("*/") if path.name.lower() in _SPLIT_DIRECTORY_NAMES[split]]
    return sorted(*_find_files(split_directory, "conll") for split_directory in split_directories)


def _find_files(directory: Path, suffixes: str | tuple[str, ...]) -> list[Path]:
    return [path for path in directory.rglob("[!.]*") if path.is_file() and path.name.lower().endswith(suffixes)]


def _find_gold_tree(
    document: Document, trees: Mapping[str, ParsedTree], path: Path, directory: Path
) -> DiscourseAnnotation:
    """Trees are matched by their letters and digits, because treebanks differ in file names and tokenization."""
    parsed_tree = trees.get(keep_alphanumeric(document.text))
    if parsed_tree is None:
        raise InputError(
            f"{path}: no tree in {directory} has the letters and digits of document {document.id}. "
            "Give every document a tree of its whole text, or none."
        )
    return DiscourseAnnotation.from_tree(find_edu_starts(document.text, parsed_tree.edu_texts), parsed_tree.tree)


def _normalize_document(document: Document, path: Path) -> Document:
    """Normalize `document` as the Resolver does. A sentence that becomes blank is removed with its speaker."""
    mentions = [
        Mention(id=mention.id, start=mention.start, end=mention.end, kind="entity", cluster=mention.cluster)
        for mention in document.mentions
    ]
    # Normalization uses only the sentence boundaries of `token_spans`, so each sentence is passed as one token.
    token_spans = [[span] for span in document.sentences]
    fields = {"id": document.id, "text": document.text, "mentions": mentions, "token_spans": token_spans}
    article = make_article(f"{path}, document {document.id}", fields, {})
    gold_tree = document.gold_tree
    normalized = NormalizedText.from_article(article, gold_tree.get_edu_spans(document.text) if gold_tree else ())
    sentences = [normalized.map_span(start, end) for start, end in document.sentences]
    return replace(
        normalized.to_document("entity"),
        speakers=[speaker for speaker, (start, end) in zip(document.speakers, sentences, strict=True) if start < end],
        gold_tree=gold_tree and normalized.map_discourse(gold_tree),
    )
