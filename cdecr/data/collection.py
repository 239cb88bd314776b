"""Documents that are resolved together, as three tables without labels."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cdecr.algorithms.arrays import Bools, Ints, compute_offsets, concatenate_ranges
from cdecr.data import schemas
from cdecr.data.document import DiscourseAnnotation, Document
from cdecr.runtime.hashing import compute_hash

type _Row = tuple[object, ...]


@dataclass(frozen=True)
class Collection:
    """The tables whose row numbers are the `doc_index`, `sentence_index` and `mention_index` of all other tables.

    Rows are ordered by content alone, so neither ids nor the order of the input can affect a prediction.

    Attributes:
        discourses: The user's discourse annotations, by `doc_index`, for the documents that have one.
    """

    documents: pd.DataFrame
    sentences: pd.DataFrame
    mentions: pd.DataFrame
    discourses: Mapping[int, DiscourseAnnotation] = field(default_factory=dict)

    @classmethod
    def from_documents(cls, documents: Iterable[Document]) -> Collection:
        """Return the collection of `documents`, without any of their gold annotations."""
        document_rows: list[_Row] = []
        sentence_rows: list[_Row] = []
        mention_rows: list[_Row] = []
        discourses = {}
        for doc_index, document in enumerate(sorted(documents, key=_compute_sort_key)):
            document_rows.append((document.id, document.title, document.date, document.text))
            mention_rows.extend(_iterate_mention_rows(document, doc_index, len(sentence_rows)))
            sentence_rows.extend(_iterate_sentence_rows(document, doc_index))
            if document.discourse is not None:
                discourses[doc_index] = document.discourse
        return cls(
            schemas.DOCUMENTS.build_frame(document_rows),
            schemas.SENTENCES.build_frame(sentence_rows),
            schemas.MENTIONS.build_frame(mention_rows),
            discourses,
        )

    @cached_property
    def sentence_texts(self) -> list[str]:
        """The text of each sentence."""
        return self._get_span_texts(self.sentences)

    @cached_property
    def is_event_sentence(self) -> Bools:
        """For each sentence, whether a mention starts in it."""
        return np.bincount(self.mentions.sentence_index, minlength=len(self.sentences)) > 0

    @cached_property
    def content_hashes(self) -> list[str]:
        """For each document, a hash of everything that a model can read of it."""
        sentence_spans = self._split_spans_by_document(self.sentences)
        mention_spans = self._split_spans_by_document(self.mentions)
        discourses = [self.discourses.get(doc_index) for doc_index in self.documents.index]
        documents = self.documents
        # Not strict: for an empty collection, np.split still returns one array.
        contents = zip(
            documents.text, documents.title, documents.date, discourses, sentence_spans, mention_spans, strict=False
        )
        return [compute_hash(*content) for content in contents]

    def get_row_offsets(self, table: pd.DataFrame) -> Ints:
        """Return `offsets` such that document `i` has the rows `offsets[i]:offsets[i + 1]` of `table`.

        `table` must be sorted by `doc_index`.
        """
        return compute_offsets(np.bincount(table.doc_index, minlength=len(self.documents)))

    def get_global_offsets(self, table: pd.DataFrame, column: str = "start") -> Ints:
        """Return the character offsets in `column` of `table` as offsets into the concatenation of all documents."""
        return self._text_offsets[table.doc_index.to_numpy()] + table[column].to_numpy()

    def partition_doc_indices(self, doc_indices: Ints, character_count: int) -> list[Ints]:
        """Divide `doc_indices`, in order, into parts whose texts total about `character_count` characters."""
        if len(doc_indices) == 0:
            return []
        text_lengths = np.diff(self._text_offsets)[doc_indices]
        part_ids = compute_offsets(text_lengths)[:-1] // character_count
        return np.split(doc_indices, np.flatnonzero(np.diff(part_ids)) + 1)

    def split_by_size(self, character_count: int = 100_000) -> list[Collection]:
        """Divide the collection, in order, into collections of about `character_count` characters."""
        parts = self.partition_doc_indices(np.arange(len(self.documents)), character_count)
        return [self.select_documents(doc_indices) for doc_indices in parts]

    def filter_documents(self, keep_mask: ArrayLike) -> Collection:
        """Return the collection of the documents for which `keep_mask` is true."""
        return self.select_documents(np.flatnonzero(keep_mask))

    def select_documents(self, doc_indices: Ints) -> Collection:
        """Return the collection of the ascending `doc_indices`, in a time independent of the other documents."""
        sentence_indices = _select_row_indices(self._sentence_offsets, doc_indices)
        sentences = self.sentences.iloc[sentence_indices]
        sentences = sentences.assign(doc_index=_map_to_subset(sentences.doc_index, doc_indices))
        mentions = self.mentions.iloc[_select_row_indices(self._mention_offsets, doc_indices)]
        mentions = mentions.assign(
            doc_index=_map_to_subset(mentions.doc_index, doc_indices),
            sentence_index=_map_to_subset(mentions.sentence_index, sentence_indices),
        )
        discourses = {
            new_index: self.discourses[doc_index]
            for new_index, doc_index in enumerate(doc_indices.tolist())
            if doc_index in self.discourses
        }
        return Collection(
            self.documents.iloc[doc_indices].reset_index(drop=True),
            sentences.reset_index(drop=True),
            mentions.reset_index(drop=True),
            discourses,
        )

    def with_detected_mentions(self, spans: pd.DataFrame, needs_detection: Bools | None = None) -> Collection:
        """Return a copy in which `spans` replace the mentions of some documents, with the ids m1, m2, ...

        Args:
            spans: A table with the columns of `schemas.SPANS`.
            needs_detection: For each document, whether its mentions are replaced. None stands for all documents.
        """
        if needs_detection is None:
            needs_detection = np.ones(len(self.documents), bool)
        detected = spans[needs_detection[spans.doc_index]].reset_index(drop=True)
        detected = detected.assign(
            doc_id=self.documents.doc_id.array[detected.doc_index],
            mention_id="m" + (detected.groupby("doc_index").cumcount() + 1).astype(str),
            text=pd.Series(self._get_span_texts(detected), dtype=str),
        )
        input_mentions = self.mentions[~needs_detection[self.mentions.doc_index]]
        mentions = pd.concat([input_mentions, schemas.MENTIONS.conform_frame(detected)])
        return replace(self, mentions=mentions.sort_values("doc_index", kind="stable", ignore_index=True))

    def get_cluster_ids(self, labels: pd.DataFrame) -> Ints:
        """Return each mention's cluster in the table `labels`, numbered in order of first appearance."""
        labeled_mentions = self.mentions.merge(labels, "left", ["doc_id", "mention_id"])
        return pd.factorize(labeled_mentions.cluster_id)[0]

    @cached_property
    def _text_offsets(self) -> Ints:
        return compute_offsets(self.documents.text.str.len())

    @cached_property
    def _sentence_offsets(self) -> Ints:
        return self.get_row_offsets(self.sentences)

    @cached_property
    def _mention_offsets(self) -> Ints:
        return self.get_row_offsets(self.mentions)

    def _get_span_texts(self, table: pd.DataFrame) -> list[str]:
        texts = self.documents.text.tolist()
        spans = table[["doc_index", "start", "end"]].to_numpy().tolist()
        return [texts[doc_index][start:end] for doc_index, start, end in spans]

    def _split_spans_by_document(self, table: pd.DataFrame) -> list[Ints]:
        return np.split(table[["start", "end"]].to_numpy(), self.get_row_offsets(table)[1:-1])


def _compute_sort_key(document: Document) -> bytes:
    """Hash the content of `document`. The serialization determines the row order, and so affects trained weights."""
    mention_spans = sorted((mention.start, mention.end) for mention in document.mentions)
    content = ascii((document.text, document.title, document.date, list(document.sentences), mention_spans))
    if (discourse := document.discourse) is not None:
        content += f"Discourse(starts={discourse.starts!a}, splits={discourse.splits!a}, labels={discourse.labels!a})"
    return hashlib.sha256(content.encode()).digest()


def _iterate_sentence_rows(document: Document, doc_index: int) -> Iterator[_Row]:
    previous_end = document.sentences[0][0]
    for start, end in document.sentences:
        is_new_paragraph = document.text.count("\n", previous_end, start) > 1
        yield doc_index, start, end, is_new_paragraph
        previous_end = end


def _iterate_mention_rows(document: Document, doc_index: int, first_sentence_index: int) -> Iterator[_Row]:
    sentence_starts = [start for start, _ in document.sentences]
    for mention in sorted(document.mentions, key=lambda mention: (mention.start, mention.end)):
        sentence_index = first_sentence_index + max(bisect_right(sentence_starts, mention.start) - 1, 0)
        text = document.text[mention.start : mention.end]
        yield document.id, mention.id, doc_index, sentence_index, mention.start, mention.end, text


def _select_row_indices(row_offsets: Ints, doc_indices: Ints) -> Ints:
    return concatenate_ranges(row_offsets[doc_indices], row_offsets[doc_indices + 1])


def _map_to_subset(indices: pd.Series, subset: Ints) -> Ints:
    """Return the position of each of `indices` in the ascending `subset`."""
    return np.searchsorted(subset, indices).astype(np.int32)
