"""Read the documents that train and score the entity modules of an event model, if there are any."""

import itertools
from dataclasses import replace
from pathlib import Path

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.document import Document
from cdecr.data.labels import build_annotated_span_table, build_label_table
from cdecr.errors import InputError
from cdecr.inference.presets import PRESETS
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.gum import get_genre, read_ontogum
from cdecr.io.corpora.loading import read_event_corpus
from cdecr.io.corpora.tables import build_entity_label_table
from cdecr.models.entities.mention_spans import locate_mentions
from stages.common.context import StageContext
from stages.common.entity_layout import ENTITY_SPLITS, GUM_SPLITS, open_entity_layout, skip_without_annotations
from stages.common.locations import DOWNLOAD_DIRECTORY

LABEL_SCHEMAS = (schemas.LABELS, schemas.ENTITY_MENTIONS, schemas.ENTITY_LABELS, schemas.ANNOTATED_SPANS)


def main(context: StageContext) -> None:
    # The training stages depend on the label files of single splits, which must exist even without documents.
    for schema, split in itertools.product(LABEL_SCHEMAS, ENTITY_SPLITS):
        open_entity_layout(context).write_table(schema, split, schema.build_frame())
    if skip_without_annotations(context, "entities/collection"):
        return
    config = context.params.entity_annotations
    corpus = read_event_corpus(config.format, Path(str(config.source)), DOWNLOAD_DIRECTORY)
    for split, documents in corpus.items():
        if not any(document.entities for document in documents):
            raise InputError(f'The split {split} of {config.source} has no mentions of "kind": "entity". Add some.')
        _write_split(context, split, [_trim_document(item) for item in documents if item.mentions or item.entities])
    if config.gum_source is not None:
        downloader = CorpusDownloader(Path(config.gum_source), DOWNLOAD_DIRECTORY)
        gum = read_ontogum(downloader, config.gum_genres, add_singletons=True, minimal_spans=True)
        for split, name in GUM_SPLITS.items():
            documents = [document for document in gum[split] if get_genre(document.id) in config.gum_genres]
            _write_split(context, name, [replace(item, mentions=(), entities=item.mentions) for item in documents])


def _trim_document(document: Document) -> Document:
    """Return `document` with only its first sentence and those that have an event or entity mention."""
    trimmed = PRESETS["fast"].trim_document(replace(document, mentions=[*document.mentions, *document.entities]))
    return replace(document, sentences=trimmed.sentences)


def _write_split(context: StageContext, split: str, documents: list[Document]) -> None:
    layout = open_entity_layout(context)
    collection = Collection.from_documents(documents)
    labels = build_entity_label_table(documents)
    types = [mention.type or "other" for document in documents for mention in document.entities]
    layout.write_collection(split, collection)
    layout.write_table(schemas.ENTITY_MENTIONS, split, locate_mentions(collection, labels.assign(type=types)))
    layout.write_table(schemas.LABELS, split, build_label_table(documents))
    layout.write_table(schemas.ENTITY_LABELS, split, labels)
    layout.write_table(schemas.ANNOTATED_SPANS, split, build_annotated_span_table(documents))
