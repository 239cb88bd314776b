"""Encoding a few documents, and reducing their hidden states to spans and pooled embeddings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from cdecr.algorithms.arrays import Floats, Ints
from cdecr.config import EmbeddingsConfig, LayerRange
from cdecr.data.collection import Collection
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.models.entities.chains import resolve_chains
from cdecr.models.entities.detection import EntityDetector
from cdecr.models.entities.mention_spans import trim_mentions
from cdecr.models.entities.ranker.model import MentionRanker
from cdecr.models.events.arguments.model import ArgumentScorer
from cdecr.models.events.arguments.voting import ROLES
from cdecr.models.events.mention_encoder.model import MentionEncoder
from cdecr.models.state_regression import StateRegressor
from cdecr.models.trigger_detection import TriggerDetector
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.hidden_states import compute_hidden_states
from cdecr.nn.layers import compute_span_means, copy_module_to_device, stack_vectors
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.runtime.cache import Arrays

DISCOURSE, SHALLOW_TRIGGER, DEEP_TRIGGER, SENTENCE = range(4)  # the indices of `list_layer_ranges`

type _TableArrays = dict[str, tuple[pd.DataFrame, Ints | Floats | Tensor]]  # the table gives each row's document


@dataclass(frozen=True)
class Embedder:
    """The models that read the encoder's hidden states.

    A `state_regressor` needs a `mention_encoder`. Without an `entity_detector` and an `entity_ranker`, there are no
    entity mentions.
    """

    encoder: TransformerEncoder
    segmenter: Segmenter
    config: EmbeddingsConfig
    trigger_detector: TriggerDetector | None = None
    mention_encoder: MentionEncoder | None = None
    state_regressor: StateRegressor | None = None
    entity_detector: EntityDetector | None = None
    entity_ranker: MentionRanker | None = None
    argument_scorer: ArgumentScorer | None = None


def list_layer_ranges(encoder: TransformerEncoder, config: EmbeddingsConfig) -> list[LayerRange]:
    """Return the ranges of the frozen encoder's layers that the models read."""
    layer_fractions = [*config.trigger_layer_fractions, config.sentence_layer_fraction]
    return [encoder.config.discourse_layer_range, *((fraction, fraction) for fraction in layer_fractions)]


def compute_frozen_states(
    encoder: TransformerEncoder, tokens: TokenizedCollection, config: EmbeddingsConfig
) -> list[Tensor]:
    """Return [token, hidden_size] on the device of `encoder` for each of `list_layer_ranges`."""
    layer_ranges = list_layer_ranges(encoder, config)
    doc_indices = tokens.collection.sentences.doc_index.to_numpy()
    document_states = compute_hidden_states(encoder, tokens, doc_indices, layer_ranges[:SENTENCE])
    # Each sentence is encoded separately. A shared window would leak the sentence order into the embeddings.
    sentence_states = compute_hidden_states(encoder, tokens, np.arange(len(doc_indices)), layer_ranges[SENTENCE:])
    return [states.to(encoder.device) for states in document_states + sentence_states]


@dataclass(frozen=True)
class EncodedPart:
    """The hidden states of `tokens`, each [token, hidden_size] on the encoder's device.

    Attributes:
        mention_states: The mention encoder's top layer, or None without one.
        range_states: One for each of `list_layer_ranges`. They are frozen states, unless there is a `regressor`.
    """

    tokens: TokenizedCollection
    mention_states: Tensor | None
    range_states: list[Tensor]
    regressor: StateRegressor | None

    @classmethod
    def from_collection(
        cls,
        part: Collection,
        encoder: TransformerEncoder,
        config: EmbeddingsConfig,
        mention_encoder: MentionEncoder | None,
        regressor: StateRegressor | None,
        needs_detection: bool,
    ) -> EncodedPart:
        """Encode `part`. With `needs_detection`, a `regressor` replaces the pass of the frozen `encoder`."""
        mention_encoder = copy_module_to_device(mention_encoder, encoder.device)
        regressor = copy_module_to_device(regressor, encoder.device) if needs_detection else None
        tokens = TokenizedCollection.from_collection(part, encoder)
        mention_states = None
        if mention_encoder is not None:
            ranges = [] if regressor is None else list_layer_ranges(encoder, config)
            mention_states, *range_states = mention_encoder.encode_tokens(encoder, tokens, needs_detection, ranges)
        if regressor is None:
            range_states = compute_frozen_states(encoder, tokens, config)
        return cls(tokens, mention_states, range_states, regressor)

    def compute_token_states(self, range_index: int) -> Tensor:
        """Return the frozen states of the range `range_index`, [token, hidden_size] in float16."""
        return self._convert_to_frozen(self.range_states[range_index], range_index)

    def pool_states(self, range_index: int, starts: Ints, ends: Ints) -> Tensor:
        """Return the mean of `compute_token_states(range_index)` over each token span of `starts` and `ends`."""
        return self._convert_to_frozen(compute_span_means(self.range_states[range_index], starts, ends), range_index)

    def pool_mentions(self, mentions: pd.DataFrame) -> Tensor:
        """Return the shallow and the deep embedding of each of `mentions`, [mention, 2 * hidden_size] on the CPU."""
        spans = self.tokens.find_token_spans(mentions)
        return torch.cat([self.pool_states(index, *spans) for index in (SHALLOW_TRIGGER, DEEP_TRIGGER)], 1).cpu()

    def _convert_to_frozen(self, states: Tensor, range_index: int) -> Tensor:
        return states.half() if self.regressor is None else self.regressor(states, range_index)


def embed_part(embedder: Embedder, item: tuple[Collection, bool, pd.DataFrame]) -> list[Arrays]:
    """Return a cache entry for each document.

    `item` is a collection, whether its event mentions must be detected, and the spans of its input entity mentions.
    """
    part, needs_detection, input_entities = item
    device = embedder.encoder.device
    encoded = EncodedPart.from_collection(
        part, embedder.encoder, embedder.config, embedder.mention_encoder, embedder.state_regressor, needs_detection
    )
    tokens = encoded.tokens
    mention_states = encoded.mention_states
    mention_encoder = copy_module_to_device(embedder.mention_encoder, device)

    discourse_states = encoded.compute_token_states(DISCOURSE)
    if embedder.trigger_detector is not None and needs_detection:
        detector = copy_module_to_device(embedder.trigger_detector, device)
        detected_spans = detector.detect_triggers(tokens, discourse_states)
        if mention_encoder is not None and mention_states is not None:
            detected_spans = mention_encoder.add_salient_spans(tokens, mention_states, detected_spans)
        part = part.with_detected_mentions(detected_spans)

    mentions = part.mentions
    edus = copy_module_to_device(embedder.segmenter, device).segment_edus(tokens, discourse_states)
    sentence_means = encoded.pool_states(SENTENCE, tokens.sentence_offsets[:-1], tokens.sentence_offsets[1:])

    arrays: _TableArrays = {
        "mention_spans": (mentions, _to_document_spans(part, mentions)),
        "trigger_embeddings": (mentions, encoded.pool_mentions(mentions)),
        "sentence_embeddings": (part.sentences, sentence_means.cpu()),
        "edu_spans": (edus, _to_document_spans(part, edus)),
        "edu_embeddings": (edus, stack_vectors(edus.embedding)),
    }
    if mention_encoder is not None and mention_states is not None:
        mention_embeddings, salience = mention_encoder.embed_mentions(tokens, mention_states, mentions)
        arrays["mention_embeddings"] = (mentions, mention_embeddings.half().cpu())
        arrays["salience"] = (mentions, salience.cpu())
    arrays |= _embed_entities(embedder, encoded, discourse_states, mentions, input_entities)
    split_arrays = [np.split(np.asarray(array), part.get_row_offsets(table)[1:-1]) for table, array in arrays.values()]
    return [dict(zip(arrays, document_arrays, strict=True)) for document_arrays in zip(*split_arrays, strict=True)]


def _embed_entities(
    embedder: Embedder,
    encoded: EncodedPart,
    discourse_states: Tensor,
    event_mentions: pd.DataFrame,
    input_entities: pd.DataFrame,
) -> _TableArrays:
    """Return the arrays of the entity mentions and of the arguments, with indices relative to each document.

    The mentions of `input_entities` are not resolved, and have the chain -1.
    """
    if embedder.entity_detector is None or embedder.entity_ranker is None:
        return {}
    tokens = encoded.tokens
    part = tokens.collection
    detector = copy_module_to_device(embedder.entity_detector, embedder.encoder.device)
    entities = detector.detect_mentions(tokens, discourse_states, input_entities)
    is_detected = ~entities.doc_index.isin(input_entities.doc_index).to_numpy()
    detected = entities[is_detected].reset_index(drop=True)
    chain_indices = np.full(len(entities), -1)
    chain_indices[is_detected] = resolve_chains(tokens, discourse_states, detected, embedder.entity_ranker)
    trimmed_entities = trim_mentions(part, entities)
    arrays: _TableArrays = {
        "entity_spans": (entities, _to_document_spans(part, entities)),
        "entity_labels": (entities, np.c_[entities.type, chain_indices]),
        "entity_embeddings": (entities, encoded.pool_mentions(trimmed_entities)),
    }
    if embedder.argument_scorer is not None:
        scorer = copy_module_to_device(embedder.argument_scorer, embedder.encoder.device)
        arguments = scorer.predict_arguments(tokens, discourse_states, event_mentions, trimmed_entities)
        events = event_mentions.iloc[arguments.mention_index]
        event_indices = arguments.mention_index - part.get_row_offsets(event_mentions)[events.doc_index]
        entity_indices = arguments.entity_mention_index - part.get_row_offsets(entities)[events.doc_index]
        role_indices = pd.Index(ROLES).get_indexer(arguments.role)
        arrays["argument_indices"] = (events, np.c_[event_indices, entity_indices, role_indices])
        arrays["argument_probabilities"] = (events, arguments.probability.to_numpy())
    return arrays


def _to_document_spans(collection: Collection, table: pd.DataFrame) -> Ints:
    """Return (sentence index, start, end) for each row of `table`, with the sentence index relative to its document."""
    sentence_offsets = collection.get_row_offsets(collection.sentences)
    return np.c_[table.sentence_index - sentence_offsets[table.doc_index], table.start, table.end]
