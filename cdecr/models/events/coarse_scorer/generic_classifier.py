"""A classifier of generic mentions, such as "shootings are rising". GVC annotates them as one cluster."""

import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Bools
from cdecr.nn.layers import Standardize

L2_PENALTY = 50  # relative to the summed loss


class GenericMentionClassifier(nn.Module):
    """Logistic regression on a mention's trigger embedding."""

    def __init__(self, input_size: int) -> None:
        super().__init__()
        self.standardize = Standardize(input_size)
        self.linear = nn.Linear(input_size, 1)

    def forward(self, embeddings: Tensor) -> Tensor:
        """Map `embeddings`, [mention, input_size], to the logit that each mention is generic."""
        return self.linear(self.standardize(embeddings))[:, 0]

    def fit(self, embeddings: Tensor, is_generic: Bools) -> None:
        """Train with L-BFGS on `embeddings`, [mention, input_size], and the targets `is_generic`."""
        self.standardize.fit(embeddings)
        targets = torch.tensor(is_generic).float()
        optimizer = torch.optim.LBFGS(self.parameters(), max_iter=100, line_search_fn="strong_wolfe")

        def compute_loss() -> Tensor:
            optimizer.zero_grad()
            loss = nn.functional.binary_cross_entropy_with_logits(self(embeddings), targets, reduction="sum")
            loss = loss + L2_PENALTY * self.linear.weight.square().sum()
            loss.backward()
            return loss

        optimizer.step(compute_loss)
