from cdecr.models.coherence.graph import build_order_graph


def test_order_graph_has_three_relations():
    assert sorted(build_order_graph(3).edges(data="relation")) == [
        (0, 1, "sequential"),
        (0, 2, "skip"),
        (1, 2, "sequential"),
        *((3, sentence_node, "document") for sentence_node in range(3)),
    ]
