"""Looking up the EDUs of mentions, of documents, and of coherent texts, which are two documents and a bridge."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints, compute_offsets, concatenate_ranges
from cdecr.data.collection import Collection


class EduIndex:
    """An index into the rows of `edus`, which is the EDU table of `collection`.

    Attributes:
        document_offsets: Document `d` has the EDUs from `document_offsets[d]` up to `document_offsets[d + 1]`.
        sentence_offsets: The same for sentences.
    """

    def __init__(self, collection: Collection, edus: pd.DataFrame) -> None:
        self.collection = collection
        self.edus = edus
        self.document_offsets = collection.get_row_offsets(edus)
        self.sentence_offsets = compute_offsets(np.bincount(edus.sentence_index, minlength=len(collection.sentences)))

    def get_edu_ranges(self, first_doc_index: int, second_doc_index: int, bridge: Sequence[int]) -> tuple[Ints, Ints]:
        """Return the start and end EDU of the first document, of each sentence in `bridge`, and of the second document.

        If `first_doc_index` equals `second_doc_index`, the text is that single document.
        """
        ranges = [self.document_offsets[first_doc_index : first_doc_index + 2]]
        if first_doc_index != second_doc_index:
            ranges += [self.sentence_offsets[sentence_index : sentence_index + 2] for sentence_index in bridge]
            ranges.append(self.document_offsets[second_doc_index : second_doc_index + 2])
        starts, ends = np.array(ranges).T
        return starts, ends

    def get_edu_indices(self, first_doc_index: int, second_doc_index: int, bridge: Sequence[int]) -> Ints:
        """Return the EDU indices of the text that `get_edu_ranges` describes, in text order."""
        return concatenate_ranges(*self.get_edu_ranges(first_doc_index, second_doc_index, bridge))

    def find_mention_edus(self) -> Ints:
        """Return the index of the EDU in which each mention starts."""
        mentions = self.collection.mentions
        edu_ends = self.collection.get_global_offsets(self.edus, "end")
        edu_indices = np.searchsorted(edu_ends, self.collection.get_global_offsets(mentions), "right")
        doc_indices = mentions.doc_index.to_numpy()
        return edu_indices.clip(self.document_offsets[doc_indices], self.document_offsets[doc_indices + 1] - 1)
