"""A classifier of the role that an entity mention has for an event mention of its sentence."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints, concatenate_ranges
from cdecr.data import schemas
from cdecr.models.events.arguments.voting import ROLES
from cdecr.nn.device import copy_to_device
from cdecr.nn.layers import COUNT_BUCKET_COUNT, bucketize_counts, compute_span_means
from cdecr.nn.sequence_tagger import DilatedCnnTagger
from cdecr.nn.serialization import SerializableModule
from cdecr.nn.tokenization import TokenizedCollection

CLASSES = (*ROLES, "none")
MAX_TOKEN_DISTANCE = 48  # between the starts of a trigger and its argument
TOKEN_SIZE = 64


class _TokenEncoder(DilatedCnnTagger):
    DILATIONS = (1, 2)
    OUTPUT_SIZE = TOKEN_SIZE
    INPUT_DROPOUT = 0.5


class ArgumentScorer(SerializableModule):
    """An MLP on the mean states of a trigger, of an entity mention and of the tokens between them.

    A pair whose most probable role has at least `min_probability` is an argument.
    """

    def __init__(self, input_size: int, hidden_size: int, dropout: float, min_probability: float) -> None:
        super().__init__(
            input_size=input_size, hidden_size=hidden_size, dropout=dropout, min_probability=min_probability
        )
        self.min_probability = min_probability
        self.token_encoder = _TokenEncoder(input_size, hidden_size, dropout)
        self.pair_projection = nn.Linear(4 * TOKEN_SIZE, 2 * hidden_size)  # one half for each order of the two spans
        self.distance_embedding = nn.Embedding(2 * COUNT_BUCKET_COUNT, hidden_size)
        self.output = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(hidden_size, len(CLASSES)))
        nn.init.normal_(self.distance_embedding.weight, std=0.3)

    def forward(self, states: Tensor, sentence_lengths: Ints, pair_spans: Ints) -> Tensor:
        """Return the logits of `CLASSES`, [pair, class].

        Args:
            states: [token, input_size], of consecutive sentences.
            sentence_lengths: The token count of each sentence.
            pair_spans: [pair, 4], the start and end token of the trigger, and those of the entity mention.
        """
        event_starts, event_ends, entity_starts, entity_ends = pair_spans.T
        gap_starts = np.minimum(event_ends, entity_ends)
        gap_ends = np.maximum(np.maximum(event_starts, entity_starts), gap_starts)
        vectors = self.token_encoder(states, sentence_lengths)
        events = compute_span_means(vectors, event_starts, event_ends)
        entities = compute_span_means(vectors, entity_starts, entity_ends)
        gaps = compute_span_means(vectors, gap_starts, gap_ends)

        is_entity_first = copy_to_device(entity_starts < event_starts, states.device)
        projections = self.pair_projection(torch.cat([events, entities, gaps, events * entities], 1))
        hidden = torch.where(is_entity_first[:, None], *projections.chunk(2, 1))
        distances = bucketize_counts(copy_to_device(gap_ends - gap_starts, states.device))
        return self.output(hidden + self.distance_embedding(2 * distances + is_entity_first))

    @torch.no_grad()
    def predict_arguments(
        self, tokens: TokenizedCollection, states: Tensor, event_mentions: pd.DataFrame, entity_mentions: pd.DataFrame
    ) -> pd.DataFrame:
        """Return the table `EVENT_ARGUMENTS`, sorted by `mention_index`.

        Args:
            states: [token, input_size], for `tokens`.
            event_mentions: A table of spans, whose row positions are the values of `mention_index`.
            entity_mentions: The same for `entity_mention_index`.
        """
        event_spans = np.column_stack(tokens.find_token_spans(event_mentions))
        entity_spans = np.column_stack(tokens.find_token_spans(entity_mentions))
        event_indices, entity_indices = list_candidate_pairs(tokens.sentence_offsets, event_spans, entity_spans)
        if len(event_indices) == 0:
            return schemas.EVENT_ARGUMENTS.build_frame()
        pair_spans = np.c_[event_spans[event_indices], entity_spans[entity_indices]]
        logits = self(states, np.diff(tokens.sentence_offsets), pair_spans)
        role_probabilities = logits.softmax(1)[:, : len(ROLES)].cpu().numpy()
        columns = {
            "mention_index": event_indices,
            "entity_mention_index": entity_indices,
            "role": np.array(ROLES)[role_probabilities.argmax(1)],
            "probability": role_probabilities.max(1),
        }
        is_argument = columns["probability"] >= self.min_probability
        arguments = pd.DataFrame({name: values[is_argument] for name, values in columns.items()})
        return schemas.EVENT_ARGUMENTS.conform_frame(arguments)


def list_candidate_pairs(sentence_offsets: Ints, event_spans: Ints, entity_spans: Ints) -> tuple[Ints, Ints]:
    """Return the event and the entity index of the disjoint spans that start near each other in one sentence.

    Args:
        sentence_offsets: The first token of each sentence, followed by the token count.
        event_spans: [event, 2], the start and end token of each trigger.
        entity_spans: [entity, 2], the same for entity mentions, in any order.
    """
    event_starts = event_spans[:, 0]
    sentence_indices = np.searchsorted(sentence_offsets, event_starts, "right") - 1
    window_starts = np.maximum(sentence_offsets[sentence_indices], event_starts - MAX_TOKEN_DISTANCE)
    window_ends = np.minimum(sentence_offsets[sentence_indices + 1], event_starts + MAX_TOKEN_DISTANCE + 1)
    entity_order = np.argsort(entity_spans[:, 0], kind="stable")
    row_starts, row_ends = np.searchsorted(entity_spans[entity_order, 0], [window_starts, window_ends])
    event_indices = np.repeat(np.arange(len(event_spans)), row_ends - row_starts)
    entity_indices = entity_order[concatenate_ranges(row_starts, row_ends)]
    is_before = entity_spans[entity_indices, 1] <= event_starts[event_indices]
    is_after = entity_spans[entity_indices, 0] >= event_spans[event_indices, 1]
    return event_indices[is_before | is_after], entity_indices[is_before | is_after]
