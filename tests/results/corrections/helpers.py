"""Corrections of a small collection, without a model."""

import numpy as np
import pandas as pd

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.io.corrections import read_corrections
from cdecr.models.events.clustering.pair_clustering import cluster_mentions
from cdecr.results.corrections.anchoring import anchor_corrections
from cdecr.results.corrections.application import apply_corrections
from cdecr.results.result import Result
from tests.helpers import make_document
from tests.models.events.clustering.helpers import make_pairs, make_params

COLLECTION = Collection.from_documents(
    [
        make_document("A [fire] [closed] the mill. Police [opened] an [inquiry] into it and left the town.", "a"),
        make_document("The [blaze] [shut] the plant. Workers left.", "b"),
        make_document("The [flames] were high, and flames were seen.", "c"),
    ]
)
TEXTS = dict(zip(COLLECTION.documents.doc_id, COLLECTION.documents.text, strict=True))
MENTION_INDICES = {text: index for index, text in enumerate(COLLECTION.mentions.text)}


def anchor_rows(rows, collection=COLLECTION, unannotated_ids=("a", "b", "c")):
    """Anchor `rows`, which are mappings or `(action, text, other_text or value)`. "copy" is a duplicate of "a"."""
    records = []
    for row in rows:
        if isinstance(row, tuple):
            third_column = "other_text" if row[0] in ("same", "different") else "value"
            row = dict(zip(["action", "text", third_column], row, strict=False))
        records.append(row)
    tables = {
        "documents": collection.documents,
        "sentences": collection.sentences,
        "mentions": collection.mentions,
        "unannotated_documents": pd.DataFrame({"doc_id": unannotated_ids}),
    }
    canonical_ids = {"a": "a", "b": "b", "c": "c", "copy": "a"}
    return anchor_corrections(
        read_corrections(pd.DataFrame(records)), TEXTS | {"copy": TEXTS["a"]}, canonical_ids, tables
    )


def resolve_rows(rows):
    """Return the result with the corrections `rows`. Only "fire" and "blaze" corefer by their scores."""
    anchored = anchor_rows(rows)
    score = (*sorted([MENTION_INDICES["fire"], MENTION_INDICES["blaze"]]), 0.9)
    pairs = make_pairs(COLLECTION, [score], subtopic_ids=np.zeros(3), topic_ids=np.zeros(3))
    mentions = cluster_mentions(COLLECTION, pairs, make_params(1), constraints=anchored.constraints)
    events = schemas.EVENTS.build_frame(
        (cluster_id, "a", "", "predicted", 1, None, None, 1) for cluster_id in mentions.cluster_id.unique()
    )
    documents = COLLECTION.documents.assign(story_id=COLLECTION.documents.doc_id)
    result = Result(documents, mentions.assign(kind="event"), events, schemas.STORIES.build_frame())
    return apply_corrections(result, anchored)
