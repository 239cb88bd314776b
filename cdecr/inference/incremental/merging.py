"""Editing the tables of `Scores`, whose rows refer to each other by position."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data import schemas
from cdecr.data.embedding_table import get_vectors, to_frame
from cdecr.inference.scored_collection import Scores, Tables

INSERTED_ID_PREFIX = "c"  # of a mention that a correction adds. A detected one has "m".

# Each of these tables is referred to by the columns whose names end in its index column.
_INDEXED_SCHEMAS = (schemas.DOCUMENTS, schemas.SENTENCES, schemas.MENTIONS, schemas.ENTITY_MENTIONS)
_REFERRING_TABLES = (
    "sentences",
    "mentions",
    "entity_mentions",
    "edus",
    "coarse_scores",
    "conflicts",
    "cross_encoder_scores",
    "generic_mentions",
    "bridges",
    "trees",
    "entity_scores",
    "event_arguments",
)
_UNORDERED_PAIRS = (schemas.PAIR_COLUMNS, list(schemas.ENTITY_SCORES.columns)[:2])  # the first is always less


def merge_scores(stored: Scores, scored: Scores) -> Scores:
    """Append the new documents of `scored` to `stored`, with the rows that involve one of them.

    The other documents of `scored` are in `stored`. Their mentions are matched by span, and a row that refers to an
    unmatched one is dropped. All indices of `stored` stay valid.
    """
    documents = scored.tables["documents"]
    stored_doc_indices = pd.Index(stored.tables["documents"].doc_id).get_indexer(documents.doc_id)
    is_new = stored_doc_indices < 0
    row_counts = {schema.name: len(stored.tables[schema.name]) for schema in _INDEXED_SCHEMAS}
    doc_indices = np.where(is_new, row_counts["documents"] + is_new.cumsum() - 1, stored_doc_indices)
    index_maps = {"documents": doc_indices}
    for schema in _INDEXED_SCHEMAS[1:]:
        spans = scored.tables[schema.name]
        spans = spans.assign(doc_index=doc_indices[spans.doc_index])
        index_maps[schema.name] = _map_spans(spans, stored.tables[schema.name], row_counts["documents"])

    is_new_mention = index_maps["mentions"] >= row_counts["mentions"]
    embeddings = to_frame(scored.mention_embeddings)
    unannotated_documents = scored.tables["unannotated_documents"]
    new_rows = {
        "documents": documents[is_new],
        "unannotated_documents": unannotated_documents[unannotated_documents.doc_id.isin(documents.doc_id[is_new])],
        "subtopics": _map_subtopics(scored.tables["subtopics"], stored.tables["subtopics"], doc_indices),
        "mention_embeddings": embeddings[is_new_mention[: len(embeddings)]],
    }
    for name in _REFERRING_TABLES:
        table = _map_indices(scored.tables[name], index_maps)
        references = _find_references(table)
        indices = table[list(references)]
        has_new_index = (indices >= [row_counts[target] for target in references.values()]).any(axis=1)
        new_rows[name] = table[has_new_index & (indices >= 0).all(axis=1)]
    tables = stored.tables | {
        name: pd.concat([stored.tables[name], rows], ignore_index=True) for name, rows in new_rows.items()
    }
    return Scores(tables, tables["mention_embeddings"])


def insert_mentions(scores: Scores, spans: pd.DataFrame) -> Scores:
    """Return `scores` with a detected mention for each row of `spans`. It has no pairs, and a zero embedding.

    Args:
        spans: The columns of `schemas.SPANS` and `text`.
    """
    old_mentions = scores.tables["mentions"]
    mention_counts = np.bincount(old_mentions.doc_index, minlength=len(scores.collection.documents))
    numbers = mention_counts[spans.doc_index] + spans.groupby("doc_index").cumcount() + 1
    new_mentions = spans.assign(
        doc_id=scores.collection.documents.doc_id.array[spans.doc_index],
        mention_id=INSERTED_ID_PREFIX + numbers.astype(str),
    )
    mentions = pd.concat([old_mentions, schemas.MENTIONS.conform_frame(new_mentions)], ignore_index=True)
    mentions = mentions.sort_values(["doc_index", "start"], kind="stable")
    index_maps = {"mentions": np.argsort(mentions.index)}
    tables: Tables = scores.tables | {name: _map_indices(scores.tables[name], index_maps) for name in _REFERRING_TABLES}
    tables["mentions"] = mentions.reset_index(drop=True)

    embeddings = to_frame(scores.mention_embeddings)
    if len(embeddings):
        zeros = np.zeros((len(spans), get_vectors(embeddings[:1]).shape[1]), np.float16)
        new_embeddings = pd.DataFrame({"embedding": list(zeros), "salience": np.float32(0)})
        embeddings = pd.concat([embeddings, new_embeddings]).iloc[mentions.index].reset_index(drop=True)
    return Scores(tables, embeddings, scores.document_tfidf)


def find_inserted_mentions(scores: Scores) -> Ints:
    """Return the indices of the mentions that `insert_mentions` has added."""
    mentions = scores.collection.mentions
    has_prefix = mentions.mention_id.str.startswith(INSERTED_ID_PREFIX)
    return np.flatnonzero(has_prefix & mentions.doc_id.isin(scores.unannotated_ids))


def _find_references(table: pd.DataFrame) -> dict[str, str]:
    """Return the name of the table that each index column of `table` refers to."""
    names_by_index = {schema.index_column: schema.name for schema in _INDEXED_SCHEMAS}
    index_names = {column: column.removeprefix("first_").removeprefix("second_") for column in table.columns}
    return {column: names_by_index[name] for column, name in index_names.items() if name in names_by_index}


def _map_indices(table: pd.DataFrame, index_maps: Mapping[str, Ints]) -> pd.DataFrame:
    """Return `table` with its references renumbered by `index_maps`, which has the new indices by table name."""
    columns = {
        column: index_maps[target][table[column].to_numpy(int)].astype(np.int32)
        for column, target in _find_references(table).items()
        if target in index_maps
    }
    for first, second in _UNORDERED_PAIRS:
        if first in columns:
            columns[first], columns[second] = np.sort([columns[first], columns[second]], axis=0)
    table = table.assign(**columns)
    if "bridge" in table and "sentences" in index_maps:
        table["bridge"] = table.bridge.map(lambda bridge: index_maps["sentences"][np.array(bridge, int)])
    return table


def _map_spans(spans: pd.DataFrame, stored_spans: pd.DataFrame, stored_document_count: int) -> Ints:
    """Return the row of `stored_spans` for each of `spans`, or -1. Spans of new documents follow its last row."""
    stored_keys = _build_span_keys(stored_spans[stored_spans.doc_index.isin(spans.doc_index.unique())])
    matches = _build_span_keys(spans).merge(stored_keys.reset_index(names="row_index"), how="left")
    is_new = spans.doc_index.to_numpy() >= stored_document_count
    return np.where(is_new, len(stored_spans) + is_new.cumsum() - 1, matches.row_index.fillna(-1).to_numpy(int))


def _build_span_keys(spans: pd.DataFrame) -> pd.DataFrame:
    """Input mentions may repeat a span, so its occurrences are numbered."""
    columns = ["doc_index", "start", "end"]
    return spans[columns].assign(occurrence=spans.groupby(columns).cumcount())


def _map_subtopics(subtopics: pd.DataFrame, stored_subtopics: pd.DataFrame, doc_indices: Ints) -> pd.DataFrame:
    """Return the rows of the new documents. A group takes the id of its first stored member, or else an unused one."""
    is_new = doc_indices >= len(stored_subtopics)
    columns = {"doc_index": doc_indices}
    for name in ("topic", "subtopic"):
        stored_ids = stored_subtopics[name].reindex(doc_indices).reset_index(drop=True)
        unused_ids = subtopics[name] + stored_subtopics[name].to_numpy().max(initial=-1) + 1
        columns[name] = stored_ids.groupby(subtopics[name]).transform("first").fillna(unused_ids).to_numpy(int)
    return schemas.SUBTOPICS.conform_frame(pd.DataFrame(columns)[is_new])
