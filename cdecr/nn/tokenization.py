"""The encoder's tokens for a whole collection, as one flat sequence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import batched, chain
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Bools, Floats, Ints, compute_offsets
from cdecr.data.collection import Collection
lazy from cdecr.nn.encoder import TransformerEncoder

BATCH_SENTENCES = 500  # bounds the tokenizer's Python objects, which take about 300 bytes per token

_TWO_WORD_CHARACTERS = re.compile(r"\w\w")


def tokenize_texts(texts: Sequence[str], encoder: TransformerEncoder) -> Mapping[str, Any]:
    """Return the `input_ids` and the `offset_mapping` of each of `texts` for `encoder`, without special tokens.

    A text gets a leading space, so that its first word has the same token as within a sentence. The offsets count it.
    """
    return encoder.tokenizer([f" {text}" if text else text for text in texts])


@dataclass(frozen=True)
class TokenizedCollection:
    """The tokens of all sentences of `collection`, in order.

    Attributes:
        ids: The vocabulary id of each token.
        starts: The character offset of each token in the concatenation of all documents.
        ends: The exclusive end of each token, likewise.
        sentence_offsets: Sentence `s` has the tokens `sentence_offsets[s] : sentence_offsets[s + 1]`, at least one.
    """

    collection: Collection
    ids: Ints
    starts: Ints
    ends: Ints
    sentence_offsets: Ints

    @classmethod
    def from_collection(cls, collection: Collection, encoder: TransformerEncoder) -> TokenizedCollection:
        """Tokenize each sentence of `collection` for `encoder`. A sentence without tokens gets the unknown token."""
        text_batches = batched(collection.sentence_texts, BATCH_SENTENCES, strict=False)
        batches = [_tokenize_sentences(texts, encoder) for texts in text_batches]
        ids, starts, ends, lengths = map(np.concatenate, zip(*batches, strict=True))
        sentence_starts = np.repeat(collection.get_global_offsets(collection.sentences), lengths)
        return cls(collection, ids, starts + sentence_starts, ends + sentence_starts, compute_offsets(lengths))

    @classmethod
    def from_table(cls, collection: Collection, token_spans: pd.DataFrame) -> TokenizedCollection:
        """Invert `to_table`: return the tokens of `collection` at `token_spans`. All their `ids` are 0."""
        starts = collection.get_global_offsets(token_spans)
        ends = collection.get_global_offsets(token_spans, "end")
        sentence_offsets = compute_offsets(np.bincount(token_spans.sentence_index))
        return cls(collection, np.zeros_like(starts), starts, ends, sentence_offsets)

    def to_table(self, embeddings: Floats) -> pd.DataFrame:
        """Return the table `token_embeddings`: the span of each token, and its row of `embeddings`."""
        token_indices = np.arange(len(self.ids))
        return self.to_character_spans(token_indices, token_indices + 1).assign(embedding=list(embeddings))

    def find_token_spans(self, table: pd.DataFrame) -> tuple[Ints, Ints]:
        """Return the start token and the exclusive end token that cover each character span of `table`.

        Each span gets at least one token.
        """
        sentence_indices = table.sentence_index.to_numpy()
        start_tokens = np.searchsorted(self.ends, self.collection.get_global_offsets(table), "right")
        start_tokens = start_tokens.clip(
            self.sentence_offsets[sentence_indices], self.sentence_offsets[sentence_indices + 1] - 1
        )
        end_tokens = np.searchsorted(self.starts, self.collection.get_global_offsets(table, "end"))
        return start_tokens, np.maximum(end_tokens, start_tokens + 1)

    def to_character_spans(self, start_tokens: Ints, end_tokens: Ints) -> pd.DataFrame:
        """Invert `find_token_spans`: return the `doc_index`, `sentence_index`, `start` and `end` of token spans."""
        sentences = self.collection.sentences
        sentence_indices = np.searchsorted(self.sentence_offsets, start_tokens, "right") - 1
        document_starts = (self.collection.get_global_offsets(sentences) - sentences.start.to_numpy())[sentence_indices]
        return pd.DataFrame(
            {
                "doc_index": sentences.doc_index.to_numpy()[sentence_indices],
                "sentence_index": sentence_indices,
                "start": self.starts[start_tokens] - document_starts,
                "end": self.ends[end_tokens - 1] - document_starts,
            }
        )

    def find_word_starts(self) -> Bools:
        """Return whether each token starts a word or a punctuation mark, rather than continuing a word or character."""
        text = "".join(self.collection.documents.text)
        is_start = (self.starts > np.roll(self.starts, 1)) & (self.starts >= np.roll(self.ends, 1))
        candidate_offsets = self.starts[is_start].tolist()
        is_start[is_start] = [not _TWO_WORD_CHARACTERS.match(text, offset - 1) for offset in candidate_offsets]
        is_start[self.sentence_offsets[:-1]] = True
        return is_start

    def pack_windows(self, sentence_indices: Ints, group_ids: Ints, max_tokens: int) -> list[Ints]:
        """Pack sentences into windows, and return the token indices of each window.

        Args:
            sentence_indices: The sentences, in order.
            group_ids: The group of each of these sentences. A window does not cross groups, and the windows of a group
                are about equally long.
            max_tokens: The maximum length of a window. Only a longer sentence is split.
        """
        windows = []
        group_starts = np.flatnonzero(np.diff(group_ids)) + 1
        for group in filter(len, np.split(sentence_indices, group_starts)):
            sentences = [np.arange(self.sentence_offsets[index], self.sentence_offsets[index + 1]) for index in group]
            segments = [*_split_sentence(sentence, max_tokens) for sentence in sentences]
            windows += _pack_segments(segments, max_tokens)
        return windows


def _tokenize_sentences(texts: Sequence[str], encoder: TransformerEncoder) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the id, start and end of each token of `texts`, relative to its text, and the token count of each text."""
    encoded = tokenize_texts(texts, encoder)
    sentence_ids = [ids or [encoder.tokenizer.unk_token_id] for ids in encoded["input_ids"]]
    padded_spans = chain.from_iterable(spans or [(1, 2)] for spans in encoded["offset_mapping"])
    offsets = np.maximum(np.fromiter(chain.from_iterable(padded_spans), np.int32) - 1, 0)  # without the leading space
    ids = np.fromiter(chain.from_iterable(sentence_ids), np.int64)
    return ids, offsets[::2], offsets[1::2], np.fromiter(map(len, sentence_ids), np.int64)


def _split_sentence(token_indices: Ints, max_tokens: int) -> list[Ints]:
    """Split `token_indices` into the fewest segments of similar length, each at most `max_tokens`."""
    segment_count = ceil(len(token_indices) / max_tokens)
    return [token_indices] if segment_count == 1 else np.array_split(token_indices, segment_count)


def _pack_segments(segments: Sequence[Ints], max_tokens: int) -> list[Ints]:
    """Concatenate consecutive `segments` into windows of similar length, each at most `max_tokens`."""
    windows = []
    remaining_tokens = sum(map(len, segments))
    window = segments[0]
    for segment in segments[1:]:
        target_length = remaining_tokens / ceil(remaining_tokens / max_tokens)
        if len(window) + len(segment) > max_tokens or len(window) >= target_length:
            windows.append(window)
            remaining_tokens -= len(window)
            window = segment
        else:
            window = np.concatenate([window, segment])
    windows.append(window)
    return windows
