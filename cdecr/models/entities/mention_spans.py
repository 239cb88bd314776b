"""The spans of entity mentions: their types, prepositions, heads and chains."""

import re

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.models.entities.features.surface_form import SurfaceForm

ENTITY_TYPES = ("person", "organization", "location", "time", "other")

# ECB+ includes the preposition in a location or a time, as in "in Paris".
_LEADING_PREPOSITIONS = re.compile(
    r"(?:(?:[Ii]n|[Oo]n|[Aa]t|of|to|into|from|for|off|near|outside|inside|across|throughout|during)\s+(?=\S))*"
)


def find_phrase_start(text: str) -> int:
    """Return the offset in the mention `text` after its leading prepositions."""
    match = _LEADING_PREPOSITIONS.match(text)
    return match.end() if match else 0


def trim_mentions(collection: Collection, mentions: pd.DataFrame) -> pd.DataFrame:
    """Return `mentions`, spans of `collection`, with a `start` after their leading prepositions."""
    offsets = np.array([find_phrase_start(text) for text in get_span_texts(collection, mentions)], np.int32)
    return mentions.assign(start=mentions.start + offsets)


def get_span_texts(collection: Collection, spans: pd.DataFrame) -> list[str]:
    """Return the text of each row of `spans` in `collection`."""
    texts = collection.documents.text.tolist()
    rows = spans[["doc_index", "start", "end"]].to_numpy().tolist()
    return [texts[doc_index][start:end] for doc_index, start, end in rows]


def reduce_to_heads(mentions: pd.DataFrame) -> pd.DataFrame:
    """Return `mentions`, which have a `text`, with the span of the first character of each one's head word."""
    offsets = []
    for text in mentions.text:
        phrase_start = find_phrase_start(text)
        offsets.append(phrase_start + SurfaceForm.from_text(text[phrase_start:]).head_offset)
    starts = mentions.start + np.array(offsets, np.int32)
    return mentions.assign(start=starts, end=starts + 1)


def compute_chain_indices(mentions: pd.DataFrame) -> Ints:
    """Number the `cluster_id`s of each `doc_index` of `mentions` from 0, in order of first appearance."""
    chain_ids = mentions.groupby(["doc_index", "cluster_id"], sort=False).ngroup()
    return (chain_ids - chain_ids.groupby(mentions.doc_index).transform("min")).to_numpy(np.int32)


def locate_mentions(collection: Collection, mentions: pd.DataFrame) -> pd.DataFrame:
    """Return those of `mentions` that are in a document of `collection`, in text order.

    Args:
        mentions: Has `doc_id`, `mention_id`, `start`, `end` and `cluster_id`.

    Returns:
        Its rows, with the `doc_index`, `sentence_index`, `text` and `chain_index` of `collection`.
    """
    table = mentions.assign(doc_index=pd.Index(collection.documents.doc_id).get_indexer(mentions.doc_id))
    table = table[table.doc_index >= 0].sort_values(["doc_index", "start", "end"], ignore_index=True)
    sentence_starts = collection.get_global_offsets(collection.sentences)
    sentence_indices = np.searchsorted(sentence_starts, collection.get_global_offsets(table), "right") - 1
    first_sentences = collection.get_row_offsets(collection.sentences)[table.doc_index]
    return table.assign(
        sentence_index=np.maximum(sentence_indices, first_sentences),
        text=pd.Series(get_span_texts(collection, table), dtype=str),
        chain_index=compute_chain_indices(table),
    )


def build_entity_mention_table(collection: Collection, spans: pd.DataFrame) -> pd.DataFrame:
    """Return the table `entity_mentions`, with the ids n1, n2, ... in each document.

    `spans` has the columns of `schemas.SPANS`, `chain_index`, and an index into `ENTITY_TYPES` as `type`.
    """
    table = spans.assign(
        doc_id=collection.documents.doc_id.array[spans.doc_index],
        mention_id="n" + (spans.groupby("doc_index").cumcount() + 1).astype(str),
        text=pd.Series(get_span_texts(collection, spans), dtype=str),
        type=pd.array(ENTITY_TYPES, str)[spans.type],
    )
    return schemas.ENTITY_MENTIONS.conform_frame(table)
