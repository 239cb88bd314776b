"""The cross-encoder's input sequences: the tokens of each, and the pairs that it scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints, batch_by_length, compute_offsets, concatenate_ranges
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.models.events.cross_encoder.passages import Passages


@dataclass(frozen=True)
class InputSequence:
    """Passages of one document, or passages of two documents with a bridge between them."""

    token_ids: Ints  # [token]
    mention_indices: Ints  # [mention]: rows of the collection's mentions
    trigger_spans: Ints  # [mention, 2]: the start and the exclusive end in `token_ids`
    pairs: Ints  # [pair, 2]: rows of `trigger_spans`, in the order of the text
    pair_rows: Ints  # [pair]: rows of the table of pairs


def attach_sequence_ids(tree_features: pd.DataFrame, selected_pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the table `tree_features` with the `sequence_id` that `selected_pairs` gives each pair."""
    return tree_features.merge(selected_pairs[[*PAIR_COLUMNS, "sequence_id"]], "left", PAIR_COLUMNS)


def build_sequences(passages: Passages, pairs: pd.DataFrame, bridges: pd.DataFrame) -> list[InputSequence]:
    """Return an input sequence for each `sequence_id` of `pairs`, which is a result of `attach_sequence_ids`.

    Two documents are in the order of their coherent text, with their row of the table `bridges` between them.
    """
    sorted_mentions = pairs[PAIR_COLUMNS].to_numpy(int)
    is_reversed = pairs.is_reversed.to_numpy(bool)
    mentions_in_text_order = np.where(is_reversed[:, None], sorted_mentions[:, ::-1], sorted_mentions)
    mention_docs = passages.tokens.collection.mentions.doc_index.to_numpy()
    doc_pairs = zip(bridges.first_doc_index, bridges.second_doc_index, strict=True)
    bridges_by_docs = dict(zip(doc_pairs, bridges.bridge, strict=True))
    return [
        _build_sequence(passages, mention_docs, bridges_by_docs, mentions_in_text_order[pair_rows], pair_rows)
        for pair_rows in pairs.groupby("sequence_id").indices.values()
    ]


def batch_sequences(
    sequences: Sequence[InputSequence], max_tokens: int, rng: np.random.Generator | None = None
) -> list[Ints]:
    """Group the indices of `sequences` into padded batches of up to `max_tokens`, in random order with `rng`."""
    return batch_by_length(np.array([len(sequence.token_ids) for sequence in sequences]), max_tokens, rng)


def concatenate_pair_rows(sequences: Sequence[InputSequence]) -> Ints:
    """Return the rows of the table of pairs that `sequences` score, in their order."""
    return np.concatenate([sequence.pair_rows for sequence in sequences])


def _build_sequence(
    passages: Passages,
    mention_docs: Ints,
    bridges_by_docs: Mapping[tuple[int, int], Sequence[int]],
    mention_pairs: Ints,
    pair_rows: Ints,
) -> InputSequence:
    """Return the sequence for `mention_pairs`, [pair, 2], which are in the order of the text."""
    passage_indices = np.unique(passages.mention_passages[mention_pairs])
    # A sequence has all mentions of its passages, so its cache key does not depend on the candidate pairs.
    mention_indices = concatenate_ranges(
        np.searchsorted(passages.mention_passages, passage_indices, "left"),
        np.searchsorted(passages.mention_passages, passage_indices, "right"),
    )
    mention_passages = passages.mention_passages[mention_indices]

    first_doc, second_doc = mention_docs[mention_pairs[0]]
    is_in_first_doc = mention_docs[mention_indices] == first_doc
    first_passages = np.unique(mention_passages[is_in_first_doc]).tolist()
    second_passages = np.unique(mention_passages[~is_in_first_doc]).tolist()
    segment_passages = first_passages + second_passages
    segments = [passages.tokens.ids[passages.token_indices[passage]] for passage in segment_passages]
    if first_doc != second_doc:
        sentence_indices = np.array(bridges_by_docs.get((first_doc, second_doc), []), int)
        free_tokens = passages.max_sequence_tokens - sum(map(len, segments))
        segments.insert(len(first_passages), _build_bridge_segment(passages, sentence_indices, free_tokens))
        segment_passages.insert(len(first_passages), None)

    segment_starts = compute_offsets([len(segment) for segment in segments])[:-1]
    passage_starts = dict(zip(segment_passages, segment_starts, strict=True))
    mention_shifts = np.array([passage_starts[passage] for passage in mention_passages.tolist()])
    return InputSequence(
        token_ids=np.concatenate(segments),
        mention_indices=mention_indices,
        trigger_spans=passages.trigger_spans[mention_indices] + mention_shifts[:, None],
        pairs=np.searchsorted(mention_indices, mention_pairs),
        pair_rows=pair_rows,
    )


def _build_bridge_segment(passages: Passages, sentence_indices: Ints, max_tokens: int) -> Ints:
    """Return up to `max_tokens` token ids of the sentences `sentence_indices`, between two separators."""
    sentence_offsets = passages.tokens.sentence_offsets
    token_indices = concatenate_ranges(sentence_offsets[sentence_indices], sentence_offsets[sentence_indices + 1])
    separator = [passages.separator_id]
    return np.concatenate([separator, passages.tokens.ids[token_indices][:max_tokens], separator])
