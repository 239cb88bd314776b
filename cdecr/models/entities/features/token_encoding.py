"""One pass of the frozen encoder: an embedding for each token, and the attention between neighboring mentions."""

from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from cdecr.algorithms.arrays import Ints
from cdecr.config import TokenEmbeddingsConfig
from cdecr.data.collection import Collection
from cdecr.runtime.progress import track_progress
lazy from cdecr.nn.encoder import TransformerEncoder
lazy from cdecr.nn.tokenization import TokenizedCollection

NEIGHBOR_COUNT = 30  # attention is stored between a mention and this many preceding mentions
OVERLAP_FRACTION = 1 / 4  # of a window is shared with the next window
LOOKAHEAD_FRACTION = 1 / 32  # of a window is right context, whose output comes from the next window


class Window(NamedTuple):
    """The token indices of one input sequence, and the subrange whose outputs are taken from that sequence."""

    input_range: range
    output_range: range


def make_overlapping_windows(start_token: int, end_token: int, max_tokens: int) -> list[Window]:
    """Return windows of equal length, at most `max_tokens`, whose output ranges partition `start_token:end_token`.

    Antecedents precede their anaphors, so most of an overlap is left context of the later window.
    """
    token_count = end_token - start_token
    overlap = int(OVERLAP_FRACTION * max_tokens)
    lookahead = int(LOOKAHEAD_FRACTION * max_tokens)
    window_count = max(1, ceil((token_count - overlap) / (max_tokens - overlap)))
    length = min(token_count, ceil((token_count + (window_count - 1) * overlap) / window_count))
    starts = (start_token + np.linspace(0, token_count - length, window_count).round().astype(int)).tolist()
    output_offsets = [start_token, *(start + length - lookahead for start in starts[:-1]), end_token]
    return [
        Window(range(start, start + length), range(output_start, output_end))
        for start, (output_start, output_end) in zip(starts, pairwise(output_offsets), strict=True)
    ]


@torch.no_grad()
def encode_tokens(
    collection: Collection, encoder: TransformerEncoder, config: TokenEmbeddingsConfig
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Run `encoder` over each document of `collection`, in overlapping windows.

    Returns:
        The tables `token_embeddings` and `mention_attention`. A row of the latter is a flattened array
        [NEIGHBOR_COUNT, 2 * head], nearest neighbor first. It is zero for a neighbor outside the mention's window.
    """
    tokens = TokenizedCollection.from_collection(collection, encoder)
    start_tokens, end_tokens = tokens.find_token_spans(collection.mentions)
    bottom_layer, top_layer = encoder.get_layer_bounds(config.layer_range)
    attention_layers = _select_attention_layers(encoder, config)
    head_count = len(encoder.blocks[attention_layers]) * encoder.model.config.num_attention_heads
    embeddings = torch.empty(len(tokens.ids), encoder.hidden_size, dtype=torch.float16)
    attention = torch.zeros(len(start_tokens), NEIGHBOR_COUNT, 2 * head_count, dtype=torch.float16)

    max_tokens = min(config.window_tokens, encoder.max_tokens) - 2  # excluding the two special tokens
    document_offsets = tokens.sentence_offsets[collection.get_row_offsets(collection.sentences)].tolist()
    windows = [
        window
        for start, end in pairwise(document_offsets)
        for window in make_overlapping_windows(start, end, max_tokens)
    ]
    last_layer = max(top_layer, attention_layers.stop)
    for window in track_progress(windows, "Encoding entities"):
        inputs, outputs = window
        hidden_states, weights = encoder.encode_with_attention(tokens.ids[inputs.start : inputs.stop], last_layer)
        mean_states = torch.stack(hidden_states[bottom_layer : top_layer + 1]).mean(0, dtype=torch.float32)[1:]
        output_states = mean_states[outputs.start - inputs.start : outputs.stop - inputs.start]
        embeddings[outputs.start : outputs.stop] = output_states.half().cpu()
        _store_mention_attention(attention, weights[attention_layers], window, start_tokens, end_tokens)

    attention_rows = pd.Series(list(attention.flatten(1).numpy()), dtype=object)
    return tokens.to_table(embeddings.numpy()), pd.DataFrame({"attention": attention_rows})


def _select_attention_layers(encoder: TransformerEncoder, config: TokenEmbeddingsConfig) -> slice:
    """Return the blocks of `encoder` within `config.attention_layer_range`, and at least one."""
    bottom_layer, top_layer = encoder.get_layer_bounds(config.attention_layer_range)
    if top_layer == 0:
        return slice(1)
    return slice(min(bottom_layer, top_layer - 1), top_layer)


def _store_mention_attention(
    attention: Tensor, layer_weights: list[Tensor], window: Window, start_tokens: Ints, end_tokens: Ints
) -> None:
    """Fill the rows of `attention` [mention, neighbor, 2 * head] for the mentions in the output range of `window`."""
    inputs, outputs = window
    bounds = np.searchsorted(start_tokens, [inputs.start, outputs.start, outputs.stop])
    first_mention, first_output_mention, end_mention = bounds.tolist()
    mentions = slice(first_mention, end_mention)
    spans = np.c_[start_tokens[mentions], end_tokens[mentions].clip(max=inputs.stop)] - inputs.start + 1

    # These mention indices are relative to `first_mention`. Rank 0 is the nearest preceding mention.
    output_mentions = np.arange(first_output_mention, end_mention) - first_mention
    rows, neighbor_ranks = np.nonzero(output_mentions[:, None] > np.arange(NEIGHBOR_COUNT))
    anaphors = output_mentions[rows]
    antecedents = anaphors - neighbor_ranks - 1
    pair_attention = _compute_pair_attention(layer_weights, spans, antecedents, anaphors)
    attention_rows = torch.from_numpy(first_mention + anaphors)
    attention[attention_rows, torch.from_numpy(neighbor_ranks)] = pair_attention.half().cpu()


def _compute_pair_attention(layer_weights: list[Tensor], spans: Ints, antecedents: Ints, anaphors: Ints) -> Tensor:
    """Return `log1p` of the percentage of attention that a mean token of one mention gives to the other mention.

    `spans` is [mention, 2], token offsets in the sequence. The result is [pair, 2 * head]: first from the anaphor to
    the antecedent, then the reverse.
    """
    token_indices = np.arange(layer_weights[0].shape[-1])
    is_in_span = (spans[:, :1] <= token_indices) & (token_indices < spans[:, 1:])
    span_masks = torch.from_numpy(is_in_span).to(layer_weights[0])  # [mention, token]
    mean_pooling = span_masks / span_masks.sum(1, keepdim=True)
    fractions = torch.cat([mean_pooling @ weights @ span_masks.T for weights in layer_weights])  # [head, from, to]
    pair_fractions = torch.cat([fractions[:, anaphors, antecedents], fractions[:, antecedents, anaphors]])
    return (100 * pair_fractions.T.float()).log1p()
