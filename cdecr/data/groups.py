"""Groups: the parts of a split that are resolved as separate collections, such as the weeks of the corpus `news`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data.collection import Collection
from cdecr.data.document import Document


@dataclass(frozen=True)
class Group:
    """A group's collection, with the row in the whole split of each of its documents, sentences and mentions."""

    collection: Collection
    doc_rows: Ints
    sentence_rows: Ints
    mention_rows: Ints


def build_group_table(collection: Collection, documents: Sequence[Document]) -> pd.DataFrame:
    """Return the table `groups` for the rows of `collection`, which was built from `documents`."""
    documents_by_id = {document.id: document for document in documents}
    row_documents = [documents_by_id[doc_id] for doc_id in collection.documents.doc_id]
    names = pd.Series([document.group for document in row_documents], dtype=str)
    return pd.DataFrame(
        {
            "doc_index": range(len(row_documents)),
            "group": pd.factorize(names)[0],
            "name": names,
            "needs_detection": [document.needs_detection for document in row_documents],
        }
    )


def split_training_documents(
    documents: Sequence[Document], holdout_fraction: float
) -> tuple[list[Document], list[Document]]:
    """Return the training documents of the mention encoder, and those of the later models.

    `holdout_fraction` of the partly labeled groups are withheld from the encoder, so that the later models learn
    from embeddings that are as uncertain as those of unseen articles. Documents with input mentions are in both.
    """
    names = sorted({document.group for document in documents if document.needs_detection})
    held_out_names = set(names[:: round(1 / holdout_fraction)])
    return (
        [document for document in documents if document.group not in held_out_names],
        [document for document in documents if document.group in held_out_names or not document.needs_detection],
    )


def iterate_groups(collection: Collection, group_ids: Ints) -> Iterator[Group]:
    """Yield a `Group` for each distinct value of `group_ids`, which has a value for each document."""
    for group_id in np.unique(group_ids):
        in_group = group_ids == group_id
        yield Group(
            collection.filter_documents(in_group),
            np.flatnonzero(in_group),
            np.flatnonzero(in_group[collection.sentences.doc_index]),
            np.flatnonzero(in_group[collection.mentions.doc_index]),
        )
