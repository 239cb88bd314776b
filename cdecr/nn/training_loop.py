"""The training loop that all models share."""

from collections.abc import Callable, Sequence
from itertools import islice
from math import ceil

import numpy as np
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints
from cdecr.nn.checkpoint import Checkpoint
from cdecr.runtime.progress import track_progress

WARMUP_FRACTION = 0.06
WEIGHT_DECAY = 0.01
MAX_GRADIENT_NORM = 1.0


def set_seed(seed: int) -> np.random.Generator:
    """Make torch deterministic on one machine, seed it with `seed`, and return a numpy generator with that seed."""
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    torch.manual_seed(seed)
    return np.random.default_rng(seed)


def make_shuffled_batches(item_count: int, batch_size: int, epochs: int, rng: np.random.Generator) -> list[Ints]:
    """Return index batches of at most `batch_size` that cover `range(item_count)` once in each of `epochs`."""
    if item_count == 0:
        return []
    batch_count = ceil(item_count / batch_size)
    return [*np.array_split(rng.permutation(item_count), batch_count) for _ in range(epochs)]


def train_model[Batch](
    model: nn.Module,
    batches: Sequence[Batch],
    compute_loss: Callable[[Batch], Tensor],
    learning_rate: float,
    description: str,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Take one AdamW step for each batch, and leave `model` in evaluation mode.

    Args:
        model: Its parameters that require gradients are trained.
        batches: The batches of all epochs. Their iterator may stop early.
        compute_loss: Returns the scalar loss of a batch. With a `checkpoint`, it must draw random numbers only from
            torch.
        learning_rate: The scale of the schedule, which rises linearly over `WARMUP_FRACTION` of the steps and then
            falls linearly to zero.
        description: The label of the progress bar.
        checkpoint: If given, training resumes from it and saves to it periodically.
    """
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, learning_rate, weight_decay=WEIGHT_DECAY, fused=True)
    step_count = len(batches)
    model.train()
    start_step = checkpoint.restore(model, optimizer) if checkpoint else 0
    remaining_steps = islice(enumerate(batches), start_step, None)
    for step, batch in track_progress(remaining_steps, description, step_count - start_step):
        warmup_factor = (step + 1) / (WARMUP_FRACTION * step_count + 1)
        decay_factor = 1 - step / step_count
        optimizer.param_groups[0]["lr"] = learning_rate * min(warmup_factor, decay_factor)
        optimizer.zero_grad()
        compute_loss(batch).backward()
        nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM)
        optimizer.step()
        if checkpoint:
            checkpoint.save_if_due(step + 1, model, optimizer)
    model.eval()
