"""`cdecr score`: the coreference metrics of a response against a key, from files of any format."""

import logging
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple
from unicodedata import normalize

import pandas as pd

from cdecr.algorithms.arrays import compute_offsets
from cdecr.data.article import Article
from cdecr.errors import InputError
from cdecr.io.column_names import normalize_column_name
from cdecr.io.file_discovery import get_format_suffix
from cdecr.io.formats.conll2012 import META_DOCUMENT_NAME, assign_document_ids, read_conll
from cdecr.io.formats.conll2012_parser import ConllDocument, has_document_boundary, parse_conll
from cdecr.io.formats.conll_columns import detect_column_layout
from cdecr.io.formats.conllu_parser import is_conllu
from cdecr.io.input_file import InputFile, InputOptions
from cdecr.io.readers import READERS
from cdecr.io.records import check_unique_ids
from cdecr.io.tabular.rows import TABLE_SUFFIXES, TableRows, read_rows
from cdecr.results.to_articles import read_inputs_or_results
from cdecr.runtime.warning_log import collect_warnings
from cdecr.scoring.coreference import Scores, score_clusters
from cdecr.scoring.mention_alignment import SPAN_COLUMNS, align_mentions

logger = logging.getLogger(__name__)

_MENTION_COLUMNS = [*SPAN_COLUMNS, "cluster_id"]
_OFFSET_PATTERN = r"[0-9]{1,15}(\.00?)?"  # a spreadsheet may format an integer with decimal zeros
_NONEMPTY_PATTERN = r"(?s).+"
_AMBIGUOUS_SUFFIXES = (".conllu", ".txt", ".text", ".tsv")  # such a file is CoNLL or CoNLL-U if its content is

type _TokenFormat = Literal["conll", "conllu"]
type _ConllDocuments = Mapping[str, ConllDocument]


class _Annotations(NamedTuple):
    mentions: pd.DataFrame  # with `_MENTION_COLUMNS`
    texts_by_doc_id: dict[str, str] | None  # None for a mention table, which has no texts


def score_files(key: Path, response: Path, *, singletons: bool = True, options: InputOptions | None = None) -> Scores:
    """Score the clusters in `response` against those in `key`. Clusters of one mention count only if `singletons`.

    Logs a warning for repeated mentions, and for documents that have mentions in only one of the files.
    """
    key_mentions, response_mentions = _read_mention_tables(key, response, options or InputOptions())
    _warn_about_mentions(key, key_mentions, response_mentions)
    _warn_about_mentions(response, response_mentions, key_mentions)
    key_clusters, response_clusters, _ = align_mentions(key_mentions, response_mentions)
    return score_clusters(key_clusters, response_clusters, singletons=singletons)


def _warn_about_mentions(path: Path, mentions: pd.DataFrame, other_mentions: pd.DataFrame) -> None:
    if duplicate_count := mentions.duplicated(SPAN_COLUMNS).sum():
        logger.warning(
            "%s repeats a mention %d time(s). Each counts once, in its first cluster.", path, duplicate_count
        )
    if missing_ids := sorted(set(other_mentions.doc_id) - set(mentions.doc_id)):
        logger.warning(
            "%s has no mention in %d of the other file's documents, such as %s.", path, len(missing_ids), missing_ids[0]
        )


def _read_mention_tables(key: Path, response: Path, options: InputOptions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the mentions of `key` and of `response`, with offsets in the same unit.

    The unit is tokens for two CoNLL files of the same layout, and non-whitespace characters if both files have texts.
    """
    key_format = _detect_token_format(key, options)
    response_format = _detect_token_format(response, options)
    if key_format == response_format == "conll":
        key_documents = _read_conll_documents(key, options)
        response_documents = _read_conll_documents(response, options)
        if (META_DOCUMENT_NAME in key_documents) == (META_DOCUMENT_NAME in response_documents):
            new_ids = _map_generated_ids(key, key_documents, response, response_documents)
            response_documents = {new_ids[doc_id]: document for doc_id, document in response_documents.items()}
            _check_conll_alignment(key, key_documents, response, response_documents)
            response_documents = {
                doc_id: _reorder_tokens(key, key_documents[doc_id], response, document)
                for doc_id, document in response_documents.items()
            }
            return _build_conll_mention_table(key_documents), _build_conll_mention_table(response_documents)

    key_mentions, key_texts = _read_annotations(key, key_format, options)
    response_mentions, response_texts = _read_annotations(response, response_format, options)
    if key_texts is None or response_texts is None:
        return key_mentions, response_mentions
    new_ids = _map_generated_ids(key, key_texts, response, response_texts)
    response_texts = {new_ids[doc_id]: text for doc_id, text in response_texts.items()}
    response_mentions = response_mentions.assign(doc_id=response_mentions.doc_id.map(new_ids))
    for doc_id in key_texts.keys() & response_texts.keys():
        if _remove_whitespace(key_texts[doc_id]) != _remove_whitespace(response_texts[doc_id]):
            raise InputError(f"{response}: the text of document {doc_id!r} differs from {key}. Use the same texts.")
    return (
        _to_non_whitespace_offsets(key_mentions, key_texts),
        _to_non_whitespace_offsets(response_mentions, response_texts),
    )


def _map_generated_ids(
    key: Path, key_ids: Collection[str], response: Path, response_ids: Collection[str]
) -> dict[str, str]:
    """Map each of `response_ids` to itself, or, if both files' documents are named after the file, to the key's id."""

    def has_generated_ids(path: Path, doc_ids: Collection[str]) -> bool:
        return all(re.fullmatch(rf"{re.escape(path.stem)}(#(part)?\d+)?", doc_id) for doc_id in doc_ids)

    if has_generated_ids(key, key_ids) and has_generated_ids(response, response_ids):
        return {doc_id: key.stem + doc_id.removeprefix(response.stem) for doc_id in response_ids}
    return {doc_id: doc_id for doc_id in response_ids}


def _read_annotations(path: Path, token_format: _TokenFormat | None, options: InputOptions) -> _Annotations:
    if token_format is None and path.is_file() and get_format_suffix(path) in TABLE_SUFFIXES:
        with collect_warnings():  # discarded: a table of articles is read again below, with the same warnings
            table_rows = read_rows(InputFile.from_path(path, options), ["cluster_id", *SPAN_COLUMNS, "mentions"])
        column_names = set(map(normalize_column_name, table_rows.column_names))
        if "cluster_id" in column_names or "mentions" not in column_names:
            return _Annotations(_parse_mention_table(path, table_rows), None)
    return _read_article_annotations(path, token_format, options)


def _read_articles(path: Path, token_format: _TokenFormat | None, options: InputOptions) -> list[Article]:
    if token_format is None:
        return read_inputs_or_results([path], options)
    return check_unique_ids(read_conll(InputFile.from_path(path, options)))  # which also reads CoNLL-U


def _read_article_annotations(path: Path, token_format: _TokenFormat | None, options: InputOptions) -> _Annotations:
    with collect_warnings() as messages:
        articles = _read_articles(path, token_format, options)
    for message in messages:
        if "--kind" not in message:  # the kind of a mention does not affect the scores
            logger.warning("%s", message)
    if articles and all(article.mentions is None for article in articles):
        raise InputError(f"{path} has no mentions. Pass a file with mentions and their clusters.")

    rows = [
        (article.id, mention.start, mention.end, mention.cluster or (article.id, mention.id))
        for article in articles
        for mention in article.mentions or ()
    ]
    mentions = pd.DataFrame(rows, columns=_MENTION_COLUMNS).astype({"doc_id": str, "start": int, "end": int})
    mentions = mentions.assign(doc_id=mentions.doc_id.str.normalize("NFC"))
    return _Annotations(mentions, {normalize("NFC", article.id): article.text for article in articles})


def _parse_mention_table(path: Path, table_rows: TableRows) -> pd.DataFrame:
    """Validate the header and the cells of a table with one mention in each row."""
    normalized_names = list(map(normalize_column_name, table_rows.column_names))
    hint = f"A mention table has {', '.join(_MENTION_COLUMNS)}."
    if "cluster_id" not in normalized_names:
        raise InputError(f"{path} has no header with cluster_id. {hint}")
    for name in _MENTION_COLUMNS:
        if normalized_names.count(name) != 1:
            raise InputError(f"{path} needs exactly one column {name}. {hint}")

    source_names = [table_rows.column_names[normalized_names.index(name)] for name in _MENTION_COLUMNS]
    cells = [[row.get(name) for name in source_names] for row in table_rows.rows_by_location.values()]
    locations = list(table_rows.rows_by_location)
    mentions = pd.DataFrame(cells, index=locations, columns=_MENTION_COLUMNS, dtype=object).astype(str)
    for name in _MENTION_COLUMNS:
        is_offset = name in ("start", "end")
        mentions[name] = mentions[name].str.strip().str.normalize("NFC")
        is_valid = mentions[name].str.fullmatch(_OFFSET_PATTERN if is_offset else _NONEMPTY_PATTERN)
        if not is_valid.all():
            requirement = "must be a non-negative integer in plain digits" if is_offset else "must not be empty"
            raise InputError(f"{is_valid.idxmin()}: {name} {requirement}. Correct that row.")
    return mentions.astype({"start": float, "end": float})


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())


def _to_non_whitespace_offsets(mentions: pd.DataFrame, texts_by_doc_id: Mapping[str, str]) -> pd.DataFrame:
    """Count `start` and `end` without whitespace, which token-based formats do not preserve."""
    spans = mentions[["start", "end"]].to_numpy(copy=True)
    for doc_id, row_indices in mentions.groupby("doc_id").indices.items():
        new_offsets = compute_offsets([not character.isspace() for character in texts_by_doc_id[doc_id]])
        spans[row_indices] = new_offsets[spans[row_indices]]
    return mentions.assign(start=spans[:, 0], end=spans[:, 1])


def _detect_token_format(path: Path, options: InputOptions) -> _TokenFormat | None:
    """Return the format of `path` by its content. With an unknown suffix, such as .key, the default is CoNLL."""
    if not path.is_file():
        return None
    suffix = get_format_suffix(path)
    defaults_to_conll = suffix == ".conll" or suffix not in READERS
    if not defaults_to_conll and path.suffix.lower() not in _AMBIGUOUS_SUFFIXES:
        return None
    text = InputFile.from_path(path, options).read_text()
    if is_conllu(text):
        return "conllu"
    return "conll" if defaults_to_conll or has_document_boundary(text) else None


def _read_conll_documents(path: Path, options: InputOptions) -> _ConllDocuments:
    documents = parse_conll(InputFile.from_path(path, options).read_text(), path)
    documents_by_id = {}
    for doc_id, document in zip(assign_document_ids(documents, path.stem), documents, strict=True):
        if doc_id in documents_by_id:
            raise InputError(f"{path}: two documents are named {document.name}. Rename one.")
        documents_by_id[doc_id] = document
    return documents_by_id


def _check_conll_alignment(
    key: Path, key_documents: _ConllDocuments, response: Path, response_documents: _ConllDocuments
) -> None:
    for doc_id, document in response_documents.items():
        if doc_id not in key_documents:
            raise InputError(f"{response}: document {doc_id} is not in {key}. Use the same names in both files.")
        token_count = len(document.lines)
        key_token_count = len(key_documents[doc_id].lines)
        if token_count != key_token_count:
            raise InputError(
                f"{response}: document {doc_id} has {token_count} tokens, and {key_token_count} in {key}. "
                "Use the same tokens in both files."
            )


def _reorder_tokens(key: Path, key_document: ConllDocument, response: Path, document: ConllDocument) -> ConllDocument:
    """If two meta-documents list the same documents in different orders, give `document` the key's token indices."""
    key_names = _list_token_documents(key_document, key)
    names = _list_token_documents(document, response)
    if key_names == names or sorted(key_names) != sorted(names):
        return document
    key_order = sorted(range(len(names)), key=key_names.__getitem__)
    order = sorted(range(len(names)), key=names.__getitem__)
    key_indices = dict(zip(order, key_order, strict=True))
    mentions = [(key_indices[first], key_indices[last], cluster) for first, last, cluster in document.mentions]
    return replace(document, mentions=mentions)


def _list_token_documents(document: ConllDocument, path: Path) -> list[str]:
    """Return the document column of `document`, or an empty list if it has none."""
    try:
        columns = detect_column_layout([document], path)
    except InputError:  # scoring needs no words, so any layout is valid
        return []
    if columns.document_column is None:
        return []
    return [row[columns.document_column] for row in columns.split_rows(document)]


def _build_conll_mention_table(documents: _ConllDocuments) -> pd.DataFrame:
    """As in the reference scorer, the scope of a cluster id is its document."""
    rows = [
        (doc_id, first_token, last_token, (doc_id, cluster))
        for doc_id, document in documents.items()
        for first_token, last_token, cluster in document.mentions
    ]
    mentions = pd.DataFrame(rows, columns=_MENTION_COLUMNS)
    cluster_indices, _ = pd.factorize(mentions.cluster_id)
    return mentions.assign(cluster_id=cluster_indices).sort_values("cluster_id", kind="stable")
