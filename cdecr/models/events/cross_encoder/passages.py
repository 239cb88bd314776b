"""Passages: the runs of tokens from which the cross-encoder's input sequences are assembled."""

from dataclasses import dataclass

import numpy as np

from cdecr.algorithms.arrays import Ints
from cdecr.config import PassagesConfig
from cdecr.data.collection import Collection
lazy from cdecr.nn.encoder import TransformerEncoder
lazy from cdecr.nn.tokenization import TokenizedCollection

SPECIAL_TOKEN_COUNT = 4  # the start, the end, and a separator on each side of the bridge


@dataclass(frozen=True)
class Passages:
    """Each mention is in one passage, and any two passages fit into one input sequence together with a bridge.

    A passage has all event sentences of a document if they fit, or else one of them.
    With the context `whole`, it has as much of a document as fits.

    Attributes:
        token_indices: For each passage, the indices of its tokens in `tokens`.
        mention_passages: The passage index of each mention.
        trigger_spans: [mention, 2]: the start and the exclusive end of each mention within its passage.
        max_sequence_tokens: The capacity of an input sequence, without its special tokens.
        reserved_bridge_tokens: The part of that capacity that passages of two documents leave for the bridge.
    """

    tokens: TokenizedCollection
    token_indices: list[Ints]
    mention_passages: Ints
    trigger_spans: Ints
    max_sequence_tokens: int
    reserved_bridge_tokens: int
    separator_id: int

    @classmethod
    def from_collection(cls, collection: Collection, encoder: TransformerEncoder, config: PassagesConfig) -> Passages:
        """Tokenize `collection` for `encoder`, and split the sentences of `config.context` into passages."""
        tokens = TokenizedCollection.from_collection(collection, encoder)
        max_sequence_tokens = min(config.max_tokens, encoder.max_tokens) - SPECIAL_TOKEN_COUNT
        max_passage_tokens = (max_sequence_tokens - int(max_sequence_tokens * config.bridge_fraction)) // 2

        use_whole_documents = config.context == "whole"
        sentence_indices = np.flatnonzero(collection.is_event_sentence | use_whole_documents)
        doc_indices = collection.sentences.doc_index.to_numpy()[sentence_indices]
        document_token_counts = np.bincount(doc_indices, np.diff(tokens.sentence_offsets)[sentence_indices])
        is_packed_by_document = (document_token_counts[doc_indices] <= max_passage_tokens) | use_whole_documents
        group_ids = np.where(is_packed_by_document, doc_indices, -1 - sentence_indices)
        token_indices = tokens.pack_windows(sentence_indices, group_ids, max_passage_tokens)

        start_tokens, end_tokens = tokens.find_token_spans(collection.mentions)
        passage_starts = [indices[0] for indices in token_indices]
        mention_passages = np.searchsorted(passage_starts, start_tokens, "right") - 1
        trigger_spans = [
            np.searchsorted(token_indices[passage], [start, end])
            for passage, start, end in zip(mention_passages, start_tokens, end_tokens, strict=True)
        ]
        return cls(
            tokens=tokens,
            token_indices=token_indices,
            mention_passages=mention_passages,
            trigger_spans=np.array(trigger_spans),
            max_sequence_tokens=max_sequence_tokens,
            reserved_bridge_tokens=max_sequence_tokens - 2 * max_passage_tokens,
            separator_id=encoder.separator_id,
        )
