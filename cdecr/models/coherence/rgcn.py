"""A relational graph convolutional network (RGCN) that scores an order of sentences."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints
from cdecr.data.collection import Collection
from cdecr.data.embedding_table import EmbeddingTable, get_vectors
from cdecr.models.coherence.graph import RELATIONS, build_adjacency
from cdecr.nn.layers import Standardize, build_mlp
from cdecr.nn.serialization import SerializableModule


@dataclass(frozen=True)
class NodeFeatures:
    """The input features of every sentence node and every document node of a collection."""

    sentence_embeddings: Tensor  # [sentence, input size]
    document_embeddings: Tensor  # [document, input size], the mean of the document's sentences
    is_event_sentence: Tensor  # [sentence]

    @classmethod
    def from_collection(cls, collection: Collection, sentence_embeddings: EmbeddingTable) -> NodeFeatures:
        """Build the features from `collection` and its table `sentence_embeddings`."""
        embeddings = torch.from_numpy(get_vectors(sentence_embeddings)[:, :])
        sentence_counts = np.diff(collection.get_row_offsets(collection.sentences)).tolist()
        document_embeddings = torch.stack([rows.float().mean(0) for rows in embeddings.split(sentence_counts)])
        return cls(embeddings, document_embeddings, torch.from_numpy(collection.is_event_sentence))


class GraphConvolution(nn.Module):
    """Equation 1: h_i' = ReLU(sum_r sum_j W_r h_j / |N_i^r|) + W_0 h_i."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.relations = nn.Linear(len(RELATIONS) * hidden_size, hidden_size, bias=False)
        self.self_loop = nn.Linear(hidden_size, hidden_size)

    def forward(self, node_states: Tensor, adjacency: Tensor) -> Tensor:
        """Update `node_states`, [order, node, hidden size], along `adjacency`, [order, relation, target, source]."""
        messages = torch.einsum("orts,osh->otrh", adjacency, node_states).flatten(2)
        return self.relations(messages).relu() + self.self_loop(node_states)


class CoherenceModel(SerializableModule):
    """Two graph convolutions and a readout. It is trained on orders of 2 to `order_length` sentences."""

    def __init__(self, input_size: int, hidden_size: int, dropout: float, order_length: int) -> None:
        super().__init__(input_size=input_size, hidden_size=hidden_size, dropout=dropout, order_length=order_length)
        self.order_length = order_length
        self.standardize = Standardize(input_size)
        self.dropout = nn.Dropout(dropout)
        self.projection = nn.Linear(input_size, hidden_size)
        self.convolutions = nn.ModuleList(GraphConvolution(hidden_size) for _ in range(2))
        self.output = build_mlp(hidden_size, hidden_size, 1, dropout)
        self.cosine_weight = nn.Linear(1, 1, bias=False)
        nn.init.constant_(self.cosine_weight.weight, 2.0)

    def forward(self, node_features: NodeFeatures, orders: Ints, doc_indices: Ints) -> Tensor:
        """Return [order], the coherence Coh of equation 2.

        A sum of node states cannot express what two sentences share, so the cosine similarity of
        adjacent sentences is added to the logit, with a learned weight.

        Args:
            orders: [order, position], sentence indices.
            doc_indices: [order], the document node of each order.
        """
        unique_sentences, sentence_nodes = torch.from_numpy(orders).unique(return_inverse=True)
        unique_docs, document_nodes = torch.from_numpy(doc_indices).unique(return_inverse=True)
        sentence_embeddings = node_features.sentence_embeddings[unique_sentences]
        document_embeddings = node_features.document_embeddings[unique_docs]
        embeddings = self.standardize(torch.cat([sentence_embeddings, document_embeddings]))
        order_nodes = torch.cat([sentence_nodes, len(unique_sentences) + document_nodes[:, None]], 1)
        node_states = self.projection(self.dropout(embeddings))[order_nodes]  # [order, node, hidden size]
        adjacency = build_adjacency(node_features.is_event_sentence[orders])
        for convolution in self.convolutions:
            node_states = convolution(node_states, adjacency)

        unit_embeddings = nn.functional.normalize(embeddings[: len(unique_sentences)], dim=1)
        cosines = unit_embeddings @ unit_embeddings.T
        cosine_sums = cosines[sentence_nodes[:, :-1], sentence_nodes[:, 1:]].sum(1, keepdim=True)
        logits = self.output(node_states.sum(1)) + self.cosine_weight(cosine_sums)
        return logits[:, 0].sigmoid()
