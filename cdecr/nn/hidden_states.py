"""Contextual vectors for every token of a collection."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from cdecr.algorithms.arrays import Ints, batch_by_length
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.runtime.progress import track_progress


@torch.no_grad()
def compute_hidden_states(
    encoder: TransformerEncoder,
    tokens: TokenizedCollection,
    group_ids: Ints,
    layer_ranges: Sequence[tuple[float, float]],
    description: str | None = None,
) -> list[Tensor]:
    """Encode `tokens` in windows of at most `encoder.config.window_tokens`.

    Args:
        encoder: The transformer.
        tokens: The tokens of a collection.
        group_ids: The group of each sentence. A window does not cross groups.
        layer_ranges: Ranges of layers, as fractions of the encoder's depth.
        description: The label of the progress bar. `None` disables the bar.

    Returns:
        For each of `layer_ranges`, the mean of its layers as [token, hidden_size] in float16.
    """
    layer_bounds = [encoder.get_layer_bounds(layer_range) for layer_range in layer_ranges]
    last_layer = max(top_layer for _, top_layer in layer_bounds)
    max_tokens = min(encoder.config.window_tokens, encoder.max_tokens) - 2  # without the two special tokens
    windows = tokens.pack_windows(np.arange(len(group_ids)), group_ids, max_tokens)
    batches = batch_by_length(np.array([len(window) for window in windows]), encoder.batch_tokens)
    outputs = [torch.empty(len(tokens.ids), encoder.hidden_size, dtype=torch.float16) for _ in layer_bounds]
    for batch in track_progress(batches, description):
        layer_states = encoder([tokens.ids[windows[index]] for index in batch], last_layer)
        token_indices = np.concatenate([windows[index] for index in batch])
        for output, bounds in zip(outputs, layer_bounds, strict=True):
            output[token_indices] = average_layers(layer_states, *bounds).cpu()
    return outputs


def average_layers(layer_states: Sequence[Tensor], bottom_layer: int, top_layer: int) -> Tensor:
    """Return the mean of `layer_states` from `bottom_layer` to `top_layer`, both inclusive, in float16."""
    return torch.stack(list(layer_states[bottom_layer : top_layer + 1])).mean(0, dtype=torch.float32).half()
