"""The pooled embeddings of a collection, which later steps read instead of running the encoder."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Bools, Floats, Ints
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.embedding_table import SpilledTable
from cdecr.errors import ModelError
from cdecr.models.embedder import Embedder, embed_part
from cdecr.models.entities.mention_spans import build_entity_mention_table, locate_mentions
from cdecr.models.events.arguments.voting import ROLES
from cdecr.nn.encoder import CPU_BATCH_TOKENS
from cdecr.runtime.cache import NO_CACHE, Arrays, Cache
from cdecr.runtime.hashing import compute_hash
from cdecr.runtime.parallel import LOCAL_EXECUTOR, TaskExecutor
from cdecr.runtime.spill import SpilledMatrix

PART_CHARACTERS = 20_000  # the approximate text length of one task on a CPU
SPILLED_NAMES = (
    "sentence_embeddings",
    "trigger_embeddings",
    "edu_embeddings",
    "mention_embeddings",
    "entity_embeddings",
)


@dataclass(frozen=True)
class EmbeddedCollection:
    """A collection and its tables of embeddings, each named like its schema."""

    collection: Collection  # includes the detected mentions
    sentence_embeddings: SpilledTable
    trigger_embeddings: SpilledTable
    edus: SpilledTable
    mention_embeddings: SpilledTable  # empty for a model without a mention encoder
    entity_embeddings: SpilledTable  # its frame is the table `entity_mentions`; empty for a model without entities
    event_arguments: pd.DataFrame  # empty for a model without an argument scorer


def embed_collection(
    collection: Collection,
    embedder: Embedder,
    unannotated_doc_ids: Container[str] = (),
    cache: Cache = NO_CACHE,
    executor: TaskExecutor = LOCAL_EXECUTOR,
    input_entities: pd.DataFrame | None = None,
) -> EmbeddedCollection:
    """Encode `collection` in small parts, and spill the embeddings to disk, which bounds the memory.

    Args:
        unannotated_doc_ids: The documents whose mentions are detected, in the same encoder pass.
        cache: Has one entry for each document. Only the documents that it lacks are encoded.
        executor: Runs one task for each part.
        input_entities: Entity mentions with `doc_id`, `mention_id`, `start`, `end` and a within-document `cluster_id`.
            The entity mentions of all other documents are detected.

    Raises:
        ModelError: A document needs detection, and `embedder` has no trigger detector.
    """
    needs_detection = np.array([doc_id in unannotated_doc_ids for doc_id in collection.documents.doc_id], bool)
    if embedder.trigger_detector is None and needs_detection.any():
        raise _make_missing_detector_error(collection.documents.doc_id[needs_detection].tolist())
    if input_entities is None or embedder.entity_detector is None:
        input_entities = schemas.ENTITY_LABELS.build_frame()
    entity_collection = replace(collection, mentions=locate_mentions(collection, input_entities))

    def build_item(doc_indices: Ints) -> tuple[Collection, bool, pd.DataFrame]:
        entity_spans = entity_collection.select_documents(doc_indices).mentions
        return collection.select_documents(doc_indices), bool(needs_detection[doc_indices[0]]), entity_spans

    def compute_entries(doc_indices: Ints) -> Iterator[tuple[int, Arrays]]:
        part_characters = PART_CHARACTERS * embedder.encoder.batch_tokens // CPU_BATCH_TOKENS
        is_raw = needs_detection[doc_indices]
        groups = (doc_indices[is_raw], doc_indices[~is_raw])
        parts = [*collection.partition_doc_indices(group, part_characters) for group in groups]
        items = map(build_item, parts)
        for part_index, part_entries in executor.map(embed_part, embedder, items, len(parts), "Encoding"):
            yield from zip(parts[part_index].tolist(), part_entries, strict=True)

    key_parts = (collection.content_hashes, entity_collection.content_hashes, needs_detection.tolist())
    cache_keys = list(map(compute_hash, *key_parts, strict=True))
    matrices = {name: SpilledMatrix(len(cache_keys)) for name in SPILLED_NAMES}
    entries: list[Arrays] = [{} for _ in cache_keys]
    for doc_index, entry in cache.with_namespace("embeddings").get_or_compute(cache_keys, compute_entries):
        for name, array in entry.items():
            if name in matrices:
                matrices[name].write_segment(doc_index, array)
            else:
                entries[doc_index][name] = array
    return _merge_entries(collection, entries, matrices, needs_detection, entity_collection.mentions)


def _make_missing_detector_error(doc_ids: list[str]) -> ModelError:
    return ModelError(
        f'The model has no trigger detector, so every document needs "mentions". Documents without them: '
        f"{len(doc_ids)}, such as {min(doc_ids)!r}. To detect mentions, use the pretrained model, or train a model "
        'with trigger_detector.enabled: true and some training documents without "exhaustive": false.'
    )


def _merge_entries(
    collection: Collection,
    entries: list[Arrays],
    matrices: dict[str, SpilledMatrix],
    needs_detection: Bools,
    input_entities: pd.DataFrame,
) -> EmbeddedCollection:
    """Concatenate `entries`, one for each document of `collection`, into tables with the embeddings in `matrices`."""
    sentence_offsets = collection.get_row_offsets(collection.sentences)

    def concatenate_spans(name: str) -> pd.DataFrame:
        rows = []
        for doc_index, entry in enumerate(entries):
            spans = entry[name] + [sentence_offsets[doc_index], 0, 0]
            rows.append(np.c_[np.full(len(spans), doc_index), spans])
        return pd.DataFrame(np.concatenate(rows), columns=list(schemas.SPANS.columns), dtype=np.int32)

    def build_table(name: str, **columns: Floats) -> SpilledTable:
        return SpilledTable(pd.DataFrame(columns, pd.RangeIndex(matrices[name].shape[0])), matrices[name])

    entity_mentions = schemas.ENTITY_MENTIONS.build_frame()
    if "entity_spans" in entries[0]:
        type_indices, chain_indices = np.concatenate([entry["entity_labels"] for entry in entries]).T
        entity_spans = concatenate_spans("entity_spans").assign(type=type_indices, chain_index=chain_indices)
        entity_mentions = build_entity_mention_table(collection, entity_spans)
        is_input = entity_mentions.doc_index.isin(input_entities.doc_index)
        for column in ("mention_id", "chain_index"):
            entity_mentions.loc[is_input, column] = input_entities[column].array

    mention_spans = concatenate_spans("mention_spans")
    salience = np.concatenate([entry.get("salience", np.zeros(0, np.float32)) for entry in entries])
    return EmbeddedCollection(
        collection=collection.with_detected_mentions(mention_spans, needs_detection),
        sentence_embeddings=build_table("sentence_embeddings"),
        trigger_embeddings=build_table("trigger_embeddings"),
        edus=SpilledTable(concatenate_spans("edu_spans"), matrices["edu_embeddings"]),
        mention_embeddings=build_table("mention_embeddings", salience=salience),
        entity_embeddings=SpilledTable(entity_mentions, matrices["entity_embeddings"]),
        event_arguments=_merge_arguments(
            entries, collection.get_row_offsets(mention_spans), collection.get_row_offsets(entity_mentions)
        ),
    )


def _merge_arguments(entries: list[Arrays], event_offsets: Ints, entity_offsets: Ints) -> pd.DataFrame:
    """Return the table `event_arguments`. The offsets are those of each entry's event and entity mentions."""
    if "argument_indices" not in entries[0]:
        return schemas.EVENT_ARGUMENTS.build_frame()
    event_indices, entity_indices, role_indices = np.concatenate([entry["argument_indices"] for entry in entries]).T
    doc_indices = np.arange(len(entries)).repeat([len(entry["argument_indices"]) for entry in entries])
    columns = {
        "mention_index": event_indices + event_offsets[doc_indices],
        "entity_mention_index": entity_indices + entity_offsets[doc_indices],
        "role": pd.array(ROLES, str)[role_indices],
        "probability": np.concatenate([entry["argument_probabilities"] for entry in entries]),
    }
    return schemas.EVENT_ARGUMENTS.conform_frame(pd.DataFrame(columns))
