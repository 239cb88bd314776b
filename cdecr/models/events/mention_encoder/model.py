"""A bi-encoder for event mentions. It also finds the triggers of reportable events that the trigger detector misses."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import batch_by_length, concatenate_ranges
from cdecr.config import LayerRange
from cdecr.models.events.mention_encoder.embedding_scores import MIN_SALIENCE
from cdecr.models.events.mention_encoder.windows import build_input_sequences, build_windows, select_context_sentences
from cdecr.models.trigger_detection import INSIDE, OUTSIDE, WordEmbeddings, build_span_table
from cdecr.nn.device import copy_to_device
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.hidden_states import average_layers
from cdecr.nn.layers import Standardize, build_mlp, compute_span_means
from cdecr.nn.lora import LayerShapes, LoraAdapter, merge_adapter
from cdecr.nn.serialization import SerializableModule
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.runtime.progress import track_progress


class MentionEncoder(SerializableModule):
    """A LoRA adapter for the transformer, with heads on the mean hidden state of a span.

    An embedding is a unit vector times a gate in (0, 1). The gate learns to be low for generic and hypothetical
    mentions, which therefore have a low dot product with every other mention. Salience is the logit that the span
    is of a specific event that other articles would report too.
    """

    def __init__(
        self,
        hidden_size: int,
        layer: int,
        shapes: LayerShapes,
        lora_rank: int,
        embedding_size: int,
        window_tokens: int,
        dropout: float,
    ) -> None:
        super().__init__(
            hidden_size=hidden_size,
            layer=layer,
            shapes=shapes,
            lora_rank=lora_rank,
            embedding_size=embedding_size,
            window_tokens=window_tokens,
            dropout=dropout,
        )
        self.layer = layer
        self.window_tokens = window_tokens
        self.adapter = LoraAdapter(shapes, lora_rank)
        self.standardize = Standardize(hidden_size)
        self.dropout = nn.Dropout(dropout)
        self.projection = nn.Linear(hidden_size, embedding_size, bias=False)
        self.gate_and_salience = build_mlp(hidden_size, embedding_size, 2, dropout)
        nn.init.orthogonal_(self.projection.weight)

    def forward(self, span_states: Tensor) -> tuple[Tensor, Tensor]:
        """Map `span_states`, [span, hidden_size], to embeddings, [span, embedding_size], and salience logits."""
        inputs = self.dropout(self.standardize(span_states))
        gate, salience = self.gate_and_salience(inputs).unbind(1)
        directions = nn.functional.normalize(self.projection(inputs), dim=1)
        # The offsets initialize the gate as nearly open, and the salience at the prior of a word.
        return directions * (gate + 2).sigmoid()[:, None], salience - 3

    @torch.no_grad()
    def encode_tokens(
        self,
        encoder: TransformerEncoder,
        tokens: TokenizedCollection,
        needs_detection: bool,
        layer_ranges: Sequence[LayerRange] = (),
    ) -> list[Tensor]:
        """Run the adapted `encoder` on `tokens`.

        Args:
            needs_detection: Whether to encode all sentences. Otherwise, those far from a mention get zeros.
            layer_ranges: Further ranges of layers to return the mean of.

        Returns:
            [token, hidden_size] in float16 on the device of `encoder`: for `layer`, and for each of `layer_ranges`.
        """
        adapted_encoder = merge_adapter(self.adapter, encoder)
        is_selected = select_context_sentences(tokens.collection) | needs_detection
        windows = build_windows(tokens, encoder, is_selected, self.window_tokens)
        lengths = np.array([window.token_count for window in windows])
        layer_bounds = [(self.layer, self.layer), *map(encoder.get_layer_bounds, layer_ranges)]
        last_layer = max(top_layer for _, top_layer in layer_bounds)
        shape = (len(layer_bounds), len(tokens.ids), encoder.hidden_size)
        outputs = torch.zeros(shape, dtype=torch.float16, device=encoder.device)
        for indices in track_progress(batch_by_length(lengths, encoder.batch_tokens), None):
            batch = [windows[index] for index in indices]
            token_indices = copy_to_device(np.concatenate([window.token_indices for window in batch]), encoder.device)
            sequences, body_indices = build_input_sequences(batch, encoder.separator_id)
            layer_states = adapted_encoder(sequences, last_layer)
            body_rows = copy_to_device(body_indices, encoder.device)
            for output, bounds in zip(outputs, layer_bounds, strict=True):
                output[token_indices] = average_layers(layer_states, *bounds)[body_rows]
        return list(outputs)

    @torch.no_grad()
    def add_salient_spans(self, tokens: TokenizedCollection, states: Tensor, spans: pd.DataFrame) -> pd.DataFrame:
        """Return `spans` and each run of salient words that overlaps none of them, in text order."""
        words = WordEmbeddings.from_tokens(tokens, states)
        is_salient = self(words.embeddings)[1].cpu().numpy() > MIN_SALIENCE
        salient_spans = build_span_table(tokens, words, np.where(is_salient, INSIDE, OUTSIDE))
        is_covered = np.zeros(len(states), bool)
        is_covered[concatenate_ranges(*tokens.find_token_spans(spans))] = True
        covered_counts = np.r_[0, is_covered.cumsum()]
        starts, ends = tokens.find_token_spans(salient_spans)
        added_spans = salient_spans[covered_counts[starts] == covered_counts[ends]]
        return pd.concat([spans, added_spans]).sort_values(["doc_index", "start"], kind="stable", ignore_index=True)

    @torch.no_grad()
    def embed_mentions(
        self, tokens: TokenizedCollection, states: Tensor, mentions: pd.DataFrame
    ) -> tuple[Tensor, Tensor]:
        """Return the embedding and the salience of each row of `mentions`, from the states of `encode_tokens`."""
        return self(compute_span_means(states, *tokens.find_token_spans(mentions)))
