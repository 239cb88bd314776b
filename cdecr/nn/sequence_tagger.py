"""A network that labels each token or word of a sentence, from frozen hidden states."""

import numpy as np
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints, concatenate_ranges
from cdecr.nn.device import copy_to_device
from cdecr.nn.layers import Standardize
from cdecr.nn.serialization import SerializableModule


class DilatedCnnTagger(SerializableModule):
    """Residual dilated convolutions with a kernel size of 3, which do not cross sentence boundaries."""

    DILATIONS: tuple[int, ...] = (1, 2, 4)
    OUTPUT_SIZE = 1
    INPUT_DROPOUT = 0.0

    def __init__(self, input_size: int, hidden_size: int, dropout: float) -> None:
        super().__init__(input_size=input_size, hidden_size=hidden_size, dropout=dropout)
        self.standardize = Standardize(input_size)
        self.projection = nn.Linear(input_size, hidden_size)
        self.convolutions = nn.ModuleList(nn.Linear(3 * hidden_size, hidden_size) for _ in self.DILATIONS)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden_size, self.OUTPUT_SIZE)

    def forward(self, states: Tensor, sentence_lengths: Ints) -> Tensor:
        """Map `states` [item, input_size] of consecutive sentences to logits [item, OUTPUT_SIZE]."""
        item_positions = concatenate_ranges(np.zeros_like(sentence_lengths), sentence_lengths)
        positions = copy_to_device(item_positions, states.device)[:, None]
        remaining_counts = copy_to_device(sentence_lengths.repeat(sentence_lengths), states.device)[:, None] - positions
        inputs = nn.functional.dropout(self.standardize(states), self.INPUT_DROPOUT, self.training)
        hidden = self.projection(inputs)
        for dilation, convolution in zip(self.DILATIONS, self.convolutions, strict=True):
            center = self.dropout(nn.functional.gelu(hidden))
            left = center.roll(dilation, 0) * (positions >= dilation)
            right = center.roll(-dilation, 0) * (remaining_counts > dilation)
            hidden = hidden + convolution(torch.cat([left, center, right], 1))
        return self.output(nn.functional.gelu(hidden))
