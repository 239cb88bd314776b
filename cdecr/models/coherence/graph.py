"""The graph of an order of sentences (Chen et al. 2024, section 3.1)."""

from functools import cache
from itertools import combinations

import torch
from torch import Tensor
lazy import networkx as nx

RELATIONS = ("sequential", "skip", "document")


def build_order_graph(sentence_count: int) -> nx.DiGraph:
    """Return a graph of the sentence nodes 0 to `sentence_count - 1`, and the document node `sentence_count`."""
    document_node = sentence_count
    graph = nx.DiGraph()
    graph.add_nodes_from(range(sentence_count + 1))
    for source, target in combinations(range(sentence_count), 2):
        graph.add_edge(source, target, relation="sequential" if target == source + 1 else "skip")
    graph.add_edges_from(((document_node, target) for target in range(sentence_count)), relation="document")
    return graph


def build_adjacency(is_event_sentence: Tensor) -> Tensor:
    """Return [order, relation, target, source], with the edge weights 1 / |N_i^r| of equation 1.

    The document node has an edge only to the sentences for which `is_event_sentence`, [order, sentence], is true.
    """
    order_count, sentence_count = is_event_sentence.shape
    adjacency = _build_unmasked_adjacency(sentence_count).repeat(order_count, 1, 1, 1)
    adjacency[:, RELATIONS.index("document"), :sentence_count] *= is_event_sentence[:, :, None]
    return adjacency


@cache
def _build_unmasked_adjacency(sentence_count: int) -> Tensor:
    adjacency = torch.zeros(len(RELATIONS), sentence_count + 1, sentence_count + 1)
    for source, target, relation in build_order_graph(sentence_count).edges(data="relation"):
        adjacency[RELATIONS.index(relation), target, source] = 1
    return adjacency / adjacency.sum(2, keepdim=True).clamp(min=1)
