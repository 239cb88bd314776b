"""The registry of input formats, which docs/inputs.md, docs/documents.md and docs/formats.md specify."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from cdecr.data.article import Article
from cdecr.io.documents.docx import read_docx
from cdecr.io.documents.feed import FEED_SUFFIXES, is_feed, read_feed
from cdecr.io.documents.pdf import read_pdf
from cdecr.io.documents.rtf import read_rtf
from cdecr.io.documents.text import TEXT_SUFFIXES, read_plain_text
from cdecr.io.documents.web_page import HTML_SUFFIXES, read_web_page
from cdecr.io.file_discovery import get_format_suffix, list_files
from cdecr.io.formats.brat import read_brat
from cdecr.io.formats.cat_xml import read_cat
from cdecr.io.formats.conll2012 import read_conll
from cdecr.io.formats.conllu_reader import read_conllu
from cdecr.io.formats.rst import TREE_SUFFIXES, attach_trees, read_tree_article
from cdecr.io.formats.wec import is_wec_mention_list, parse_wec_items
from cdecr.io.input_file import InputFile, NoDocumentsError
from cdecr.io.input_file import InputOptions as InputOptions
from cdecr.io.records import LocatedArticle, check_unique_ids
from cdecr.io.tabular.articles import parse_article_rows, read_article_table
from cdecr.io.tabular.json_rows import read_json_rows
from cdecr.io.tabular.rows import TABLE_SUFFIXES

logger = logging.getLogger(__name__)


def _read_xml(file: InputFile) -> Iterator[LocatedArticle]:
    return read_feed(file) if is_feed(file) else read_cat(file)


def _read_json(file: InputFile) -> Iterator[LocatedArticle]:
    rows = read_json_rows(file)
    items = list(rows.rows_by_location.values())
    if is_wec_mention_list(items):
        return parse_wec_items(file, items)
    return parse_article_rows(file, rows)


def _read_tree(file: InputFile) -> Iterator[LocatedArticle]:
    yield str(file.path), read_tree_article(file)


READERS: dict[str, Callable[[InputFile], Iterable[LocatedArticle]]] = {
    **dict.fromkeys(TEXT_SUFFIXES, read_plain_text),
    **dict.fromkeys(HTML_SUFFIXES, read_web_page),
    ".docx": read_docx,
    ".rtf": read_rtf,
    ".pdf": read_pdf,
    **dict.fromkeys(FEED_SUFFIXES, read_feed),
    **dict.fromkeys(TABLE_SUFFIXES, read_article_table),
    ".json": _read_json,
    ".conll": read_conll,
    ".conllu": read_conllu,
    ".ann": read_brat,
    ".xml": _read_xml,
    **dict.fromkeys(TREE_SUFFIXES, _read_tree),
}


def read_inputs(paths: Sequence[Path], options: InputOptions) -> list[Article]:
    """Read the articles of the files and directories in `paths`, in order, and warn about all skipped content."""
    paths_by_name = _drop_brat_texts(list_files(paths, tuple(READERS)))
    located_articles: list[LocatedArticle] = []
    skipped_file_errors: list[NoDocumentsError] = []
    for name, path in paths_by_name.items():
        file = InputFile(path, name, options, is_only_input=len(paths_by_name) == 1)
        read_file = READERS[get_format_suffix(path)]
        try:
            file_articles = list(read_file(file))
        except NoDocumentsError as error:
            if path in paths:  # named explicitly, not discovered in a directory
                raise
            skipped_file_errors.append(error)
            continue
        if not file_articles:
            logger.warning("%s has no documents.", path)
        located_articles += file_articles
    if skipped_file_errors and not located_articles:
        raise skipped_file_errors[0]

    if options.trees is not None:
        tree_files = [
            InputFile(path, name, options) for name, path in list_files([options.trees], TREE_SUFFIXES).items()
        ]
        if not tree_files:
            logger.warning("%s has no trees.", options.trees)
        located_articles = attach_trees(located_articles, tree_files)
    articles = check_unique_ids(located_articles)
    for skipped_file_error in skipped_file_errors:
        logger.warning("Skipped a file: %s", skipped_file_error)
    return articles


def _drop_brat_texts(paths_by_name: Mapping[str, Path]) -> dict[str, Path]:
    """Drop each NAME.txt that has a NAME.ann, because `read_brat` reads both."""
    annotated_stems = {path.with_suffix("") for path in paths_by_name.values() if get_format_suffix(path) == ".ann"}
    return {
        name: path
        for name, path in paths_by_name.items()
        if get_format_suffix(path) != ".txt" or path.with_suffix("") not in annotated_stems
    }
