"""Inputs that several stages of events assemble from the stored tables."""

import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.labels import align_labels
from cdecr.models.bridges.summaries import append_summaries, append_summary_edus
from stages.common.context import StageContext
lazy from cdecr.nn.encoder import TransformerEncoder


def read_gold_clusters(context: StageContext, split: str) -> Ints:
    """Return the gold cluster index of each mention of `split`, or UNLABELED."""
    labels = context.read_table(schemas.LABELS, split)
    return align_labels(context.read_collection(split), labels, context.read_table(schemas.GROUPS, split))


def read_unannotated_doc_ids(context: StageContext, split: str) -> list[str]:
    """Return the ids of the documents of `split` whose mentions are detected."""
    documents = context.read_table(schemas.DOCUMENTS, split)
    return list(documents.doc_id[context.read_table(schemas.GROUPS, split).needs_detection])


def read_bridge_collection(context: StageContext, split: str) -> Collection:
    """Return the collection whose sentences the bridges of `split` refer to, which includes any summaries."""
    return append_summaries(context.read_collection(split), context.read_table(schemas.SUMMARIES, split))


def read_bridge_edus(context: StageContext, split: str) -> pd.DataFrame:
    """Return the EDUs of `read_bridge_collection`."""
    edus = context.read_table(schemas.EDUS, split)
    return append_summary_edus(context.read_collection(split), edus, context.read_table(schemas.SUMMARIES, split))


def load_cross_encoder_backbone(context: StageContext) -> TransformerEncoder:
    """Load the encoder that the cross-encoder adapts."""
    name = context.params.cross_encoder.encoder or context.params.encoder.name
    return TransformerEncoder(context.params.encoder.model_copy(update={"name": name}))
