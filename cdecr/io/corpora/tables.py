"""The tables that ingestion writes beside a collection. Gold tables serve training and scoring, never prediction."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd
lazy from networkx.utils import UnionFind

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.document import SPLITS, Document
from cdecr.data.labels import build_label_table
from cdecr.io.corpora.splits import Folds


def build_input_collection(documents: Iterable[Document]) -> Collection:
    """Return the collection of `documents`, without the mentions of those that have `needs_detection`."""
    return Collection.from_documents(
        replace(document, mentions=()) if document.needs_detection else document for document in documents
    )


def sort_like_collection(documents: Iterable[Document], collection: Collection) -> list[Document]:
    """Return `documents` in the row order of `collection`, which was built from them."""
    documents_by_id = {document.id: document for document in documents}
    return [documents_by_id[doc_id] for doc_id in collection.documents.doc_id]


def list_unique_documents(folds: Folds, splits: Sequence[str] = SPLITS) -> list[Document]:
    """Return each document that is in one of `splits` in any of `folds`, once."""
    documents = (*fold[split] for fold in folds.values() for split in splits)
    return list({document.id: document for document in documents}.values())


def build_fold_table(folds: Folds, collection: Collection) -> pd.DataFrame:
    """Return the table `folds`: the split of each document of `collection` in each of `folds`."""
    doc_indices = {doc_id: doc_index for doc_index, doc_id in enumerate(collection.documents.doc_id)}
    rows = [
        (fold_number, split, doc_indices[document.id])
        for fold_number, fold in folds.items()
        for split in SPLITS
        for document in fold[split]
    ]
    return schemas.FOLDS.build_frame(sorted(rows))


def build_speaker_table(documents: Iterable[Document]) -> pd.DataFrame:
    """Return the table `speakers`, with a row for each sentence of `documents` and -1 for an unknown speaker.

    Speakers are numbered within their document, so that no name affects a prediction.
    """
    rows = []
    for document in documents:
        speakers = document.speakers or [None] * len(document.sentences)
        speaker_ids, _ = pd.factorize(pd.Series(speakers, dtype=object))
        rows += [(speaker_id,) for speaker_id in speaker_ids.tolist()]
    return schemas.SPEAKERS.build_frame(rows)


def build_gold_tree_table(documents: Iterable[Document]) -> pd.DataFrame:
    """Return the table `gold_trees`, with a row for each of `documents` that has a `gold_tree`."""
    return schemas.GOLD_TREES.build_frame(
        (document.id, tree.starts, tree.splits, tree.labels)
        for document in documents
        if (tree := document.gold_tree) is not None
    )


def build_gold_topic_table(documents: Sequence[Document]) -> pd.DataFrame:
    """Return the table `gold_topics`. Those of `documents` without a `topic` have the same if they share a cluster."""
    components = UnionFind()
    for document in documents:
        if document.topic:
            keys = [("topic", document.topic)]
        else:
            keys = [("cluster", mention.cluster) for mention in document.mentions if mention.cluster]
        components.union(document.id, *keys)
    topic_ids: dict[object, int] = {}
    return schemas.GOLD_TOPICS.build_frame(
        (document.id, topic_ids.setdefault(components[document.id], len(topic_ids))) for document in documents
    )


def build_event_type_table(documents: Iterable[Document]) -> pd.DataFrame:
    """Return the table `event_types`, with a row for each mention of `documents` that has a `type`."""
    return schemas.EVENT_TYPES.build_frame(
        (document.id, mention.id, mention.type)
        for document in documents
        for mention in document.mentions
        if mention.type
    )


def build_entity_label_table(documents: Iterable[Document]) -> pd.DataFrame:
    """Return the table `entity_labels`: the gold clusters of the `entities` of the event corpus `documents`."""
    return build_label_table(replace(document, mentions=document.entities) for document in documents)
