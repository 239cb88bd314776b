"""A top-down discourse parser that ranks split points (Zhang et al. 2021), on cached EDU embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints, argmax_by_group, compute_offsets, concatenate_ranges
from cdecr.data.rst_tree import get_coarse_label
from cdecr.models.discourse.constants import NODE_EMBEDDING_SIZE
from cdecr.nn.layers import SIZE_BUCKET_COUNT, Standardize, bucketize_sizes, pad_sequences
from cdecr.nn.serialization import SerializableModule


class Boundary(IntEnum):
    """The type of the boundary before an EDU."""

    CLAUSE = 0
    SENTENCE = 1
    PARAGRAPH = 2
    UNMARKED = 3  # a sentence boundary in a document without paragraph breaks


class RoleProjections(NamedTuple):
    """What each EDU contributes to the hidden state of a node, in each role that it can have there."""

    first: Tensor  # [EDU, hidden size], as the node's first EDU
    split: Tensor  # as the right child's first EDU, plus the preceding EDU as the left child's last
    last: Tensor  # as the node's last EDU
    left_sums: Tensor  # [EDU + 1, hidden size], prefix sums for the mean of the left child
    right_sums: Tensor  # the same for the right child


@dataclass(frozen=True)
class EncodedBatch:
    """Concatenated texts. Text `t` has the EDUs from `text_offsets[t]` up to `text_offsets[t + 1]`."""

    text_offsets: Ints
    boundaries: Tensor  # [EDU + 1]
    split_projections: RoleProjections
    label_projections: RoleProjections


class NodeLayer(nn.Module):
    """A hidden layer over a node's features: each child's first, last and mean EDU, its size and its boundaries.

    The layer is linear in these, so each EDU is projected once, regardless of the number of candidate nodes.
    """

    def __init__(self, input_size: int, hidden_size: int, dropout: float) -> None:
        super().__init__()
        self.role_projection = nn.Linear(input_size, 6 * hidden_size)
        self.size_embedding = nn.Embedding(SIZE_BUCKET_COUNT * 2, hidden_size)
        self.boundary_embedding = nn.Embedding(len(Boundary) ** 3, hidden_size)
        self.dropout = nn.Dropout(dropout)
        for embedding in (self.size_embedding, self.boundary_embedding):
            nn.init.normal_(embedding.weight, std=0.1)

    def project_roles(self, edu_states: Tensor) -> RoleProjections:
        """Project `edu_states`, [EDU, input size], for all six roles."""
        first, before_split, after_split, last, left, right = self.role_projection(edu_states).chunk(6, 1)
        left_sums, right_sums = (nn.functional.pad(role, (0, 0, 1, 0)).cumsum(0) for role in (left, right))
        return RoleProjections(
            first.contiguous(), before_split.roll(1, 0) + after_split, last.contiguous(), left_sums, right_sums
        )

    def forward(self, roles: RoleProjections, boundaries: Tensor, nodes: Ints) -> Tensor:
        """Return [node, hidden size] for `nodes`, whose rows are (start, split, end)."""
        starts, splits, ends = torch.from_numpy(nodes).T.contiguous()
        left_sizes = splits - starts
        right_sizes = ends - splits
        lookup = nn.functional.embedding
        hidden = lookup(starts, roles.first) + lookup(splits, roles.split) + lookup(ends - 1, roles.last)
        left_totals = lookup(splits, roles.left_sums) - lookup(starts, roles.left_sums)
        hidden = hidden.addcdiv(left_totals, left_sizes[:, None].float())
        right_totals = lookup(ends, roles.right_sums) - lookup(splits, roles.right_sums)
        hidden = hidden.addcdiv(right_totals, right_sizes[:, None].float())
        left_size_ids = bucketize_sizes(left_sizes)
        right_size_ids = SIZE_BUCKET_COUNT + bucketize_sizes(right_sizes)
        hidden += self.size_embedding(left_size_ids) + self.size_embedding(right_size_ids)
        boundary_ids = (boundaries[starts] * len(Boundary) + boundaries[splits]) * len(Boundary) + boundaries[ends]
        hidden += self.boundary_embedding(boundary_ids)
        return self.dropout(nn.functional.gelu(hidden))


class Parser(SerializableModule):
    """A BiLSTM over EDUs, a scorer of split points, and a classifier of nodes into the fine-grained `labels`."""

    def __init__(self, input_size: int, hidden_size: int, dropout: float, labels: list[str]) -> None:
        super().__init__(input_size=input_size, hidden_size=hidden_size, dropout=dropout, labels=labels)
        self.coarse_labels, coarse_ids = np.unique([get_coarse_label(label) for label in labels], return_inverse=True)
        self.coarse_label_ids = torch.from_numpy(coarse_ids)
        self.standardize = Standardize(input_size)
        self.projection = nn.Linear(input_size, hidden_size)
        self.boundary_embedding = nn.Embedding(len(Boundary) ** 2, hidden_size)
        nn.init.normal_(self.boundary_embedding.weight, std=0.3)
        self.lstms = nn.ModuleList(nn.LSTM(hidden_size, hidden_size // 2, batch_first=True) for _ in range(2))
        self.dropout = nn.Dropout(dropout)
        self.split_layer = NodeLayer(2 * hidden_size, hidden_size // 4, 0.0)
        self.split_scorer = nn.Linear(hidden_size // 4, 1)
        self.label_layer = NodeLayer(2 * hidden_size, hidden_size, dropout)
        self.node_projection = nn.Linear(hidden_size, NODE_EMBEDDING_SIZE)
        self.label_classifier = nn.Linear(NODE_EMBEDDING_SIZE, len(labels))

    def project_edus(self, edu_embeddings: Tensor) -> Tensor:
        """Map `edu_embeddings` to [EDU, hidden size]. This step has no context, so texts can share its result."""
        return nn.functional.gelu(self.projection(self.dropout(self.standardize(edu_embeddings))))

    def encode_edus(self, projected_edus: Tensor, text_boundaries: Sequence[Ints]) -> EncodedBatch:
        """Contextualize the EDUs of a batch of texts.

        Args:
            projected_edus: The output of `project_edus` for the EDUs of all texts, concatenated.
            text_boundaries: For each text, the `Boundary` before each of its EDUs.
        """
        text_offsets = compute_offsets([len(text) for text in text_boundaries])
        boundaries = torch.from_numpy(np.concatenate([*text_boundaries, [Boundary.PARAGRAPH]]))
        boundaries[text_offsets] = Boundary.PARAGRAPH
        inputs = projected_edus + self.boundary_embedding(boundaries[:-1] * len(Boundary) + boundaries[1:])
        text_edus = np.split(np.arange(len(inputs)), text_offsets[1:-1])
        representations = [inputs]
        for lstm, direction in zip(self.lstms, (1, -1), strict=True):
            edu_indices, mask = pad_sequences(text[::direction] for text in text_edus)
            padded_states, _ = lstm(self.dropout(inputs)[edu_indices])
            text_order = edu_indices[mask].argsort()
            representations.append(padded_states[mask][text_order])
        edu_states = self.dropout(torch.cat(representations, 1))
        split_projections = self.split_layer.project_roles(edu_states)
        label_projections = self.label_layer.project_roles(edu_states)
        return EncodedBatch(text_offsets, boundaries, split_projections, label_projections)

    def score_splits(self, batch: EncodedBatch, starts: Ints, ends: Ints) -> tuple[Ints, Ints, Tensor]:
        """Return the span index, the split point and the score of every split of the spans from `starts` to `ends`."""
        span_indices = np.repeat(np.arange(len(starts)), ends - starts - 1)
        splits = concatenate_ranges(starts + 1, ends)
        nodes = np.stack([starts[span_indices], splits, ends[span_indices]], 1)
        hidden = self.split_layer(batch.split_projections, batch.boundaries, nodes)
        return span_indices, splits, self.split_scorer(hidden)[:, 0]

    @torch.no_grad()
    def decode(self, batch: EncodedBatch) -> Ints:
        """Split all texts of `batch` greedily, level by level. Return rows of (start, split, end) in preorder."""
        levels = [np.empty((0, 3), np.int64)]
        starts = batch.text_offsets[:-1]
        ends = batch.text_offsets[1:]
        while (is_splittable := ends - starts > 1).any():
            starts = starts[is_splittable]
            ends = ends[is_splittable]
            span_indices, splits, scores = self.score_splits(batch, starts, ends)
            best_splits = splits[argmax_by_group(span_indices, scores.numpy())]
            levels.append(np.stack([starts, best_splits, ends], 1))
            starts = np.concatenate([starts, best_splits])
            ends = np.concatenate([best_splits, ends])
        nodes = np.concatenate(levels)
        return nodes[np.lexsort((-nodes[:, 2], nodes[:, 0]))]

    def embed_nodes(self, batch: EncodedBatch, nodes: Ints) -> Tensor:
        """Return [node, NODE_EMBEDDING_SIZE] for `nodes`, whose rows are (start, split, end).

        From these embeddings, `label_classifier` predicts nuclearity and relation together.
        """
        return self.node_projection(self.label_layer(batch.label_projections, batch.boundaries, nodes))

    def predict_labels(self, node_embeddings: Tensor) -> list[str]:
        """Return the most probable coarse label for each of `node_embeddings`. Fine labels only aid training."""
        coarse_probabilities = torch.zeros(len(node_embeddings), len(self.coarse_labels))
        coarse_probabilities.index_add_(1, self.coarse_label_ids, self.label_classifier(node_embeddings).softmax(1))
        return self.coarse_labels[coarse_probabilities.argmax(1).numpy()].tolist()
