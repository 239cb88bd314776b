"""Read a corpus of events into tables, with its labels in separate ones."""

from dataclasses import replace

from cdecr.data import schemas
from cdecr.data.groups import build_group_table, split_training_documents
from cdecr.data.labels import build_annotated_span_table, build_label_table
from cdecr.data.run_layout import DETECTED_SPLIT
from cdecr.inference.presets import PRESETS
from cdecr.io.corpora.loading import read_event_corpus
from cdecr.io.corpora.splits import Splits
from cdecr.io.corpora.tables import (
    build_entity_label_table,
    build_event_type_table,
    build_gold_topic_table,
    build_input_collection,
)
from stages.common.context import ENCODER_TRAIN_SPLIT, SCORED_SPLITS, StageContext
from stages.common.locations import DOWNLOAD_DIRECTORY


def main(context: StageContext) -> None:
    splits = read_event_corpus(context.params.format, context.params.source, DOWNLOAD_DIRECTORY)
    if _can_score_detection(context, splits):
        splits[DETECTED_SPLIT] = [replace(document, needs_detection=True) for document in splits["test"]]
    splits[ENCODER_TRAIN_SPLIT] = splits["train"]
    if context.params.mention_encoder.enabled:
        holdout_fraction = context.params.mention_encoder.holdout_fraction
        splits[ENCODER_TRAIN_SPLIT], splits["train"] = split_training_documents(splits["train"], holdout_fraction)

    trim_document = PRESETS[context.params.preset].trim_document
    for split in ("train", *SCORED_SPLITS):
        splits[split] = [
            document if document.needs_detection else trim_document(document) for document in splits[split]
        ]

    for split, documents in splits.items():
        collection = build_input_collection(documents)
        context.write_collection(split, collection)
        context.write_table(schemas.GROUPS, split, build_group_table(collection, documents))
        context.write_table(schemas.LABELS, split, build_label_table(documents))
        context.write_table(schemas.ANNOTATED_SPANS, split, build_annotated_span_table(documents))
        context.write_table(schemas.GOLD_TOPICS, split, build_gold_topic_table(documents))
    context.write_table(schemas.EVENT_TYPES, "train", build_event_type_table(splits["train"]))
    context.write_table(schemas.ENTITY_LABELS, "train", build_entity_label_table(splits["train"]))


def _can_score_detection(context: StageContext, splits: Splits) -> bool:
    """Return whether there will be a trigger detector, and test has text in which every event is annotated."""
    is_trainable = not build_annotated_span_table(splits["train"]).empty
    has_weights = is_trainable or context.params.trigger_detector.pretrained is not None
    is_scorable = not build_annotated_span_table(splits["test"]).empty
    return context.params.trigger_detector.enabled and has_weights and is_scorable
