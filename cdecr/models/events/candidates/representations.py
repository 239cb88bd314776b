"""The vectors of mentions, sentences and documents, whose dot products are cosine similarities."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import starmap

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from cdecr.algorithms import lexical
from cdecr.algorithms.arrays import Floats, Ints, RowMatrix, iterate_slices
from cdecr.algorithms.tfidf import compute_tfidf
from cdecr.data.collection import Collection
from cdecr.data.embedding_table import EmbeddingTable, get_vectors
from cdecr.models.subtopics import DocumentTfidf
from cdecr.nn.layers import Standardize, stack_vectors
from cdecr.nn.serialization import SerializableModule

NARROW_CONTEXT_CHARACTERS = 45
WIDE_CONTEXT_CHARACTERS = 120
TRIGGER_TERM_WEIGHT = 3  # the term frequency of a trigger lemma in the trigger-context TF-IDF
# These bound the temporary objects and arrays.
MENTION_BATCH_SIZE = 8192
BATCH_ELEMENTS = 2**20


class EmbeddingScaler(SerializableModule):
    """Standardizes embeddings by training statistics. Otherwise a few high-variance dimensions dominate each cosine."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__(hidden_size=hidden_size)
        self.hidden_size = hidden_size
        self.triggers = Standardize(2 * hidden_size)
        self.sentences = Standardize(hidden_size)

    @classmethod
    def from_embeddings(cls, trigger_embeddings: pd.DataFrame, sentence_embeddings: pd.DataFrame) -> EmbeddingScaler:
        """Fit a scaler to the tables `trigger_embeddings` and `sentence_embeddings`."""
        scaler = cls(len(sentence_embeddings.embedding[0]))
        scaler.triggers.fit(stack_vectors(trigger_embeddings.embedding))
        scaler.sentences.fit(stack_vectors(sentence_embeddings.embedding))
        return scaler


class UnitEmbeddings:
    """A `RowMatrix` of the `columns` of `vectors`, which it standardizes and scales to unit norm on each read."""

    def __init__(self, vectors: RowMatrix, standardize: Standardize, columns: range) -> None:
        self.shape = (vectors.shape[0], len(columns))
        self._vectors = vectors
        self._standardize = standardize
        self._columns = columns
        self._norms = torch.empty(vectors.shape[0], 1)
        for rows in iterate_slices(vectors.shape[0], BATCH_ELEMENTS // len(columns)):
            self._norms[rows] = self._read_standardized(rows, columns).norm(dim=1, keepdim=True).clamp(min=1e-9)

    def __getitem__(self, key: tuple[slice | Ints, slice], /) -> Floats:
        rows, columns = key
        return self._read_standardized(rows, self._columns[columns]).div_(self._norms[rows]).numpy()

    def _read_standardized(self, rows: slice | Ints, columns: range) -> torch.Tensor:
        column_slice = slice(columns.start, columns.stop)
        values = torch.from_numpy(self._vectors[rows, column_slice]).to(torch.float32, copy=True)
        return values.sub_(self._standardize.mean[column_slice]).div_(self._standardize.scale[column_slice])


@dataclass(frozen=True)
class MentionRepresentations:
    """The inputs of lexical retrieval and of the similarity features. Every vector has the norm 1 or 0."""

    mentions: pd.DataFrame  # with `lemma`, `left_context`, `right_context`, `topic` and `subtopic`
    shallow_embeddings: RowMatrix  # [mention, hidden_size]
    deep_embeddings: RowMatrix  # [mention, hidden_size]
    trigger_context_tfidf: sparse.csr_array  # [mention, term]
    sentence_embeddings: RowMatrix  # [sentence, hidden_size]
    sentence_tfidf: sparse.csr_array  # [sentence, term]
    document_tfidf: DocumentTfidf

    @classmethod
    def from_collection(
        cls,
        collection: Collection,
        document_tfidf: DocumentTfidf,
        subtopics: pd.DataFrame,
        trigger_embeddings: EmbeddingTable,
        sentence_embeddings: EmbeddingTable,
        scaler: EmbeddingScaler,
    ) -> MentionRepresentations:
        """Build them from the tables `subtopics`, `trigger_embeddings` and `sentence_embeddings` of `collection`."""
        mentions = _add_contexts(collection).merge(subtopics, "left", "doc_index")
        trigger_vectors = get_vectors(trigger_embeddings)
        hidden_size = scaler.hidden_size
        trigger_context_terms = starmap(_extract_trigger_context_terms, iterate_contexts(mentions))
        return cls(
            mentions=mentions,
            shallow_embeddings=UnitEmbeddings(trigger_vectors, scaler.triggers, range(hidden_size)),
            deep_embeddings=UnitEmbeddings(trigger_vectors, scaler.triggers, range(hidden_size, 2 * hidden_size)),
            trigger_context_tfidf=compute_tfidf(trigger_context_terms),
            sentence_embeddings=UnitEmbeddings(get_vectors(sentence_embeddings), scaler.sentences, range(hidden_size)),
            sentence_tfidf=compute_tfidf(map(lexical.extract_content_lemmas, collection.sentence_texts)),
            document_tfidf=document_tfidf,
        )


def iterate_contexts(mentions: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    """Yield the `left_context`, `text` and `right_context` of each row of `mentions`."""
    for rows in iterate_slices(len(mentions), MENTION_BATCH_SIZE):
        batch = mentions[rows]
        yield from zip(batch.left_context.tolist(), batch.text.tolist(), batch.right_context.tolist(), strict=True)


def truncate_contexts(left_context: str, right_context: str) -> tuple[str, str]:
    """Return the `NARROW_CONTEXT_CHARACTERS` of `left_context` and of `right_context` that adjoin the trigger."""
    return left_context[-NARROW_CONTEXT_CHARACTERS:], right_context[:NARROW_CONTEXT_CHARACTERS]


def _add_contexts(collection: Collection) -> pd.DataFrame:
    """Return the mentions with their head `lemma`, and the `left_context` and `right_context` in their sentence."""
    mentions = collection.mentions
    texts = collection.documents.text.tolist()
    sentence_spans = collection.sentences[["start", "end"]].to_numpy()[mentions.sentence_index]
    rows = map(np.ndarray.tolist, np.c_[mentions[["doc_index", "start", "end"]], sentence_spans])
    left_contexts = []
    right_contexts = []
    for doc_index, start, end, sentence_start, sentence_end in rows:
        left_contexts.append(texts[doc_index][max(sentence_start, start - WIDE_CONTEXT_CHARACTERS) : start])
        right_contexts.append(texts[doc_index][end : min(sentence_end, end + WIDE_CONTEXT_CHARACTERS)])
    return mentions.assign(
        lemma=mentions.text.map(cache(lexical.get_head_lemma)), left_context=left_contexts, right_context=right_contexts
    )


def _extract_trigger_context_terms(left_context: str, trigger: str, right_context: str) -> list[str]:
    """Return the terms that identify an event: its trigger's lemmas, and the names and numbers in its context.

    A name in the narrow context is in the wide context too, so it counts twice.
    """
    trigger_lemmas = lexical.lemmatize_trigger(trigger)
    narrow_names = lexical.extract_names_and_numbers(" ".join(truncate_contexts(left_context, right_context)))
    wide_names = lexical.extract_names_and_numbers(f"{left_context} {right_context}")
    context_lemmas = [lexical.lemmatize_word(word) for word in narrow_names + wide_names]
    return [*(trigger_lemmas * TRIGGER_TERM_WEIGHT), *lexical.build_bigrams(trigger_lemmas), *context_lemmas]
