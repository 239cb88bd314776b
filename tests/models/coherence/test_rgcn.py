import torch

from cdecr.models.coherence.graph import RELATIONS, build_adjacency, build_order_graph
from cdecr.models.coherence.rgcn import GraphConvolution


def test_convolution_matches_equation_1():
    layer = GraphConvolution(3)
    node_states = torch.randn(5, 3)
    relation_weights = dict(zip(RELATIONS, layer.relations.weight.chunk(3, 1), strict=True))
    is_event_sentence = torch.tensor([[True, False, True, False]])
    graph = build_order_graph(4)
    graph.remove_edges_from([(4, 1), (4, 3)])  # from the document node to the sentences without an event

    outputs = layer(node_states[None], build_adjacency(is_event_sentence))[0]

    for node in graph:
        message_sum = torch.zeros(3)
        for relation, weight in relation_weights.items():
            sources = [source for source, _, label in graph.in_edges(node, data="relation") if label == relation]
            message_sum += sum(weight @ node_states[source] / len(sources) for source in sources)
        torch.testing.assert_close(outputs[node], message_sum.relu() + layer.self_loop(node_states[node]))
