"""Self-attention within each of several concatenated sequences."""

from collections.abc import Callable
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints, compute_offsets
from cdecr.nn.device import copy_to_device

# Maps the queries, the keys and the values to the contexts. All four are [token, head, head_size].
type Attention = Callable[[Tensor, Tensor, Tensor], Tensor]


def build_attention(lengths: Ints, device: torch.device) -> Attention:
    """Return the attention that is fastest on `device`, for sequences of `lengths`. All layers can share it."""
    return build_looped_attention(lengths) if device.type == "cpu" else build_padded_attention(lengths, device)


def build_looped_attention(lengths: Ints) -> Attention:
    """Return an attention without padding, which calls a kernel for each run of equal `lengths`."""
    length_runs = [(len(list(run)), length) for length, run in groupby(lengths.tolist())]
    run_sizes = [sequence_count * length for sequence_count, length in length_runs]

    def compute_contexts(*projections: Tensor) -> Tensor:
        split_projections = [projection.split(run_sizes) for projection in projections]
        contexts = []
        for batch_shape, *parts in zip(length_runs, *split_projections, strict=True):
            query, key, value = (part.unflatten(0, batch_shape).transpose(1, 2) for part in parts)
            if query.dtype == torch.bfloat16:  # twice as fast as a CPU's fused kernel
                context = _compute_weights(query, key) @ value
            else:
                context = nn.functional.scaled_dot_product_attention(query, key, value)
            contexts.append(context.transpose(1, 2).flatten(0, 1))
        return torch.cat(contexts)

    return compute_contexts


def build_padded_attention(lengths: Ints, device: torch.device) -> Attention:
    """Return an attention that pads the sequences of `lengths`, and calls one masked kernel on `device`.

    Unlike `torch.nn.attention.varlen`, it also runs in float32, on MPS and with deterministic gradients. The indices
    are computed on the host, so it never waits for `device`.
    """
    positions = np.arange(lengths.max())
    is_token = positions < lengths[:, None]  # [sequence, position]
    source_rows = compute_offsets(lengths)[:-1, None] + positions * is_token  # padding repeats the first token
    padded_rows = copy_to_device(source_rows.ravel(), device)
    token_rows = copy_to_device(np.flatnonzero(is_token), device)
    key_mask = copy_to_device(is_token, device)[:, None, None]

    def compute_contexts(*projections: Tensor) -> Tensor:
        query, key, value = (
            projection.index_select(0, padded_rows).unflatten(0, is_token.shape).transpose(1, 2)
            for projection in projections
        )
        contexts = nn.functional.scaled_dot_product_attention(query, key, value, key_mask)
        return contexts.transpose(1, 2).flatten(0, 1).index_select(0, token_rows)

    return compute_contexts


def build_recording_attention(layer_weights: list[Tensor]) -> Attention:
    """Return an attention for one sequence. Each call appends its weights, [head, token, token], to `layer_weights`."""

    def compute_contexts(*projections: Tensor) -> Tensor:
        query, key, value = (projection.transpose(0, 1) for projection in projections)
        layer_weights.append(_compute_weights(query, key))
        return (layer_weights[-1] @ value).transpose(0, 1)

    return compute_contexts


def _compute_weights(query: Tensor, key: Tensor) -> Tensor:
    scaled_query = query * query.shape[-1] ** -0.5
    return (scaled_query @ key.mT).softmax(-1)
