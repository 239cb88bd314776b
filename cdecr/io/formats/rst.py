"""RST tree files, read as articles or attached to the articles that have the same text."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cdecr.algorithms.arrays import compute_offsets
from cdecr.data.article import Article
from cdecr.data.document import DiscourseAnnotation
from cdecr.data.edu_alignment import find_edu_starts, keep_alphanumeric
from cdecr.data.rst_tree import Tree
from cdecr.errors import InputError
from cdecr.io.file_names import read_document_id
from cdecr.io.formats.rst_dis import parse_dis
from cdecr.io.formats.rst_rs3 import parse_rs3
from cdecr.io.input_file import InputFile
from cdecr.io.records import LocatedArticle, make_article

logger = logging.getLogger(__name__)

TREE_SUFFIXES = (".dis", ".rs3", ".rs4")


class ParsedTree(NamedTuple):
    path: Path
    edu_texts: list[str]
    tree: Tree | None  # None if the file does not join all EDUs into one tree


def parse_tree_file(file: InputFile, *, require_complete: bool = False) -> ParsedTree:
    """Parse `file`, which has one of `TREE_SUFFIXES`.

    EDUs that do not form one tree cause an `InputError` with `require_complete`, and otherwise a warning.
    """
    is_dis = file.path.suffix.lower() == ".dis"
    edu_texts, tree = parse_dis(file.read_text(), file.path) if is_dis else parse_rs3(file)
    if tree is None:
        if require_complete:
            raise InputError(f"{file.path}: its units are not joined into one tree. Complete it, or remove the file.")
        logger.warning("%s is not a single tree, so only its EDU segmentation is used.", file.path)
    return ParsedTree(file.path, edu_texts, tree)


def read_tree_article(file: InputFile, *, require_complete: bool = False) -> Article:
    """Read `file` as an article whose text is its EDUs joined by spaces.

    `require_complete` is passed to `parse_tree_file`.
    """
    _, edu_texts, tree = parse_tree_file(file, require_complete=require_complete)
    edu_starts = compute_offsets([len(edu_text) + 1 for edu_text in edu_texts])[:-1].tolist()
    discourse = DiscourseAnnotation.from_tree(edu_starts, tree)
    _, article = file.make_article("", id=read_document_id(file), text=" ".join(edu_texts), discourse_tree=discourse)
    return article


def index_trees(tree_files: Sequence[InputFile], *, require_complete: bool = False) -> dict[str, ParsedTree]:
    """Parse `tree_files`, keyed by the letters and digits of their text. Different trees for one key are an error.

    `require_complete` is passed to `parse_tree_file`.
    """
    trees_by_text: dict[str, ParsedTree] = {}
    for file in tree_files:
        parsed = parse_tree_file(file, require_complete=require_complete)
        first = trees_by_text.setdefault(keep_alphanumeric("".join(parsed.edu_texts)), parsed)
        if (first.edu_texts, first.tree) != (parsed.edu_texts, parsed.tree):
            raise InputError(f"{file.path}: {first.path} has a different tree for the same text. Keep one of them.")
    return trees_by_text


def attach_trees(located_articles: Sequence[LocatedArticle], tree_files: Sequence[InputFile]) -> list[LocatedArticle]:
    """Set the `discourse_tree` of each of `located_articles` that has the text of one of `tree_files`.

    Texts are compared by their letters and digits, because treebanks have different ids and tokenizations. Trees
    without an article cause a warning.

    Raises:
        InputError: Two different trees have the same text, or no tree matches any article.
    """
    trees_by_text = index_trees(tree_files)
    unused_trees = dict(trees_by_text)
    updated_articles = []
    for location, article in located_articles:
        text_key = keep_alphanumeric(article.text)
        if text_key in trees_by_text:
            unused_trees.pop(text_key, None)
            article = _attach_tree(location, article, trees_by_text[text_key])
        updated_articles.append((location, article))
    if unused_trees:
        example_path = next(iter(unused_trees.values())).path
        if len(unused_trees) == len(trees_by_text):
            raise InputError(
                f"{example_path}: no document has the letters and digits of this tree. "
                "A tree must cover the whole text of a document."
            )
        logger.warning("No document has the text of %d tree(s), such as %s.", len(unused_trees), example_path)
    return updated_articles


def _attach_tree(location: str, article: Article, parsed: ParsedTree) -> Article:
    edu_starts = list(find_edu_starts(article.text, parsed.edu_texts))
    # If the punctuation differs, EDUs are aligned by letters, but the first must still cover a leading quotation mark.
    edu_starts[0] = len(article.text) - len(article.text.lstrip())
    fields = {name: value for name, value in article if name != "columns"}
    fields["discourse_tree"] = DiscourseAnnotation.from_tree(edu_starts, parsed.tree)
    return make_article(f"{location}, with {parsed.path}", fields, article.columns)
