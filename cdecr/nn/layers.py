"""Layers and tensor operations that several models share."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Floats, Ints, compute_offsets, concatenate_ranges

SIZE_BUCKET_COUNT = 16
COUNT_BUCKET_COUNT = 24

_DEVICE_COPIES: WeakKeyDictionary[nn.Module, dict[torch.device, Any]] = WeakKeyDictionary()


class Standardize(nn.Module):
    """Scales each of `size` dimensions to mean 0 and variance 1, by the statistics that `fit` measured.

    A dimension that was constant in `fit` becomes 0 for any input, since the model learned nothing about it.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def fit(self, values: Tensor) -> None:
        """Measure the statistics on at most 50,000 evenly spaced rows of `values` [row, size]."""
        sample = values[:: len(values) // 50_000 + 1].float()
        deviation, self.mean = torch.std_mean(sample, 0, correction=0)
        self.scale = torch.where(deviation > 1e-4, deviation, torch.inf)

    def forward(self, values: Tensor) -> Tensor:
        return (values.float() - self.mean) / self.scale


class FeatureEmbeddings(nn.Module):
    """Embeds categorical features. Column `i` of the input has values below `table_sizes[i]`."""

    offsets: Tensor

    def __init__(self, table_sizes: list[int], embedding_size: int) -> None:
        super().__init__()
        self.table = nn.Embedding(sum(table_sizes), embedding_size)
        nn.init.normal_(self.table.weight, std=0.3)
        self.register_buffer("offsets", torch.tensor([0, *table_sizes]).cumsum(0)[:-1], persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        """Map `values` [row, column] to [row, column * embedding_size]."""
        return self.table(values + self.offsets).flatten(1)


def build_mlp(input_size: int, hidden_size: int, output_size: int, dropout: float) -> nn.Sequential:
    """Return an MLP from `input_size` to `output_size`, with one GELU layer of `hidden_size` and then `dropout`."""
    return nn.Sequential(
        nn.Linear(input_size, hidden_size), nn.GELU(), nn.Dropout(dropout), nn.Linear(hidden_size, output_size)
    )


def copy_module_to_device[Module: nn.Module | None](module: Module, device: torch.device) -> Module:
    """Return a cached copy of a trained `module` on `device`. The original stays on the CPU, so it can be pickled."""
    if module is None or device.type == "cpu":
        return module
    copies = _DEVICE_COPIES.setdefault(module, {})
    if device not in copies:
        copies[device] = deepcopy(module).to(device)
    return copies[device]


def compute_span_means(vectors: Tensor, starts: Ints, ends: Ints) -> Tensor:
    """Return the mean of `vectors[start:end]` for each element of `starts` and `ends`. Spans may overlap."""
    rows = torch.as_tensor(concatenate_ranges(starts, ends), device=vectors.device)
    span_offsets = torch.as_tensor(compute_offsets(ends - starts)[:-1], device=vectors.device)
    return nn.functional.embedding_bag(rows, vectors.float(), span_offsets, mode="mean")


def compute_grouped_logsumexp(scores: Tensor, group_ids: Tensor, initial_scores: Tensor | None = None) -> Tensor:
    """Return the log-sum-exp of the scores of each group, as [group].

    Args:
        scores: [item].
        group_ids: [item], the group of each score, in any order.
        initial_scores: [group], one further score for each group, or -inf for none. It has no gradient.
            By default no group has one, and the last group is the highest of `group_ids`.
    """
    if initial_scores is None:
        initial_scores = scores.new_full((int(group_ids.max()) + 1,), -torch.inf)
    maxima = initial_scores.scatter_reduce(0, group_ids, scores.detach(), "amax")
    sums = (initial_scores - maxima).exp().index_add(0, group_ids, (scores - maxima[group_ids]).exp())
    return maxima + sums.log()


def pad_sequences(sequences: Iterable[Ints], padding_value: int = 0) -> tuple[Tensor, Tensor]:
    """Return `sequences` as [batch, length], filled with `padding_value`, and a mask that is false for the padding."""
    rows = list(sequences)
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    values = np.full(mask.shape, padding_value)
    values[mask] = np.concatenate(rows)
    return torch.from_numpy(values), torch.from_numpy(mask)


def stack_vectors(column: Iterable[Floats]) -> Tensor:
    """Return a table's `column` of equally long vectors as [row, size]."""
    return torch.from_numpy(np.array(list(column)))


def bucketize_sizes(sizes: Tensor) -> Tensor:
    """Map positive `sizes` to buckets below `SIZE_BUCKET_COUNT`, with two buckets for each doubling."""
    return (2 * sizes.float().log2()).long().clamp(0, SIZE_BUCKET_COUNT - 1)


def bucketize_counts(counts: Tensor) -> Tensor:
    """Map `counts` to buckets below `COUNT_BUCKET_COUNT`: one for each count up to 4, then two for each doubling."""
    logarithmic_buckets = (2 * counts.clamp(min=1).log2()).long() + 1
    return torch.where(counts < 5, counts, logarithmic_buckets).clamp(max=COUNT_BUCKET_COUNT - 1)
