"""Estimating the frozen encoder's hidden states from those of the mention encoder, so that raw text needs one pass."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from cdecr.nn.serialization import SerializableModule

MIN_DEVIATION = 1e-3  # some encoders have a constant dimension


class StateRegressor(SerializableModule):
    """An affine map from adapted to frozen hidden states, for each of `range_count` ranges of layers.

    The map commutes with mean pooling, so it may be applied to the states of spans instead of tokens.
    """

    def __init__(self, hidden_size: int, range_count: int) -> None:
        super().__init__(hidden_size=hidden_size, range_count=range_count)
        self.weights = nn.Parameter(torch.zeros(range_count, hidden_size, hidden_size), requires_grad=False)
        self.biases = nn.Parameter(torch.zeros(range_count, hidden_size), requires_grad=False)

    def forward(self, adapted_states: Tensor, range_index: int) -> Tensor:
        """Map `adapted_states`, [row, hidden_size], of the range `range_index` to frozen states in float16."""
        inputs = adapted_states.float()
        return (inputs + self.biases[range_index]).addmm_(inputs, self.weights[range_index]).half()


def fit_state_regressor(
    batches: Iterable[tuple[Sequence[Tensor], Sequence[Tensor]]], l2_penalty: float
) -> StateRegressor:
    """Fit a ridge regression of the difference between frozen and adapted states, so that its prior is the identity.

    Args:
        batches: The adapted and the frozen states of the same tokens, each [token, hidden_size] for each range.
        l2_penalty: The penalty on the weights of standardized inputs, in tokens.
    """
    adapted_batches, frozen_batches = zip(*batches, strict=True)
    range_count = len(adapted_batches[0])
    model = StateRegressor(adapted_batches[0][0].shape[1], range_count)
    for range_index in range(range_count):
        inputs = torch.cat([states[range_index].cpu() for states in adapted_batches]).double()
        residuals = torch.cat([states[range_index].cpu() for states in frozen_batches]) - inputs
        deviation, mean = torch.std_mean(inputs, 0, correction=0)
        centered_inputs = inputs - mean
        penalties = torch.diag(l2_penalty * deviation.clamp(min=MIN_DEVIATION) ** 2)
        weights = torch.linalg.solve(centered_inputs.T @ centered_inputs + penalties, centered_inputs.T @ residuals)
        model.weights[range_index] = weights
        model.biases[range_index] = residuals.mean(0) - mean @ weights
    return model
