from collections import Counter

import networkx as nx
from hypothesis import given

from cdecr.data import schemas
from cdecr.io.formats.graphml import serialize_graphml
from cdecr.results.linked_entities import add_linked_entities
from cdecr.results.to_articles import convert_to_articles
from tests.io.helpers import draw_articles
from tests.results.test_linked_entities import ARGUMENTS, BASE_RESULT, ENTITY_MENTIONS


@given(draw_articles())
def test_edge_weights_count_event_mentions(articles):
    graph = nx.parse_graphml(serialize_graphml(articles))
    weights = {
        (graph.nodes[document_node]["doc_id"], graph.nodes[event_node]["cluster_id"]): weight
        for document_node, event_node, weight in graph.edges(data="weight")
    }
    expected = Counter(
        (article.id, mention.cluster) for article in articles for mention in article.get_mentions("event")
    )
    assert weights == expected


def test_result_tables_extend_graph_with_entities():
    result = add_linked_entities(BASE_RESULT, ENTITY_MENTIONS, ARGUMENTS)
    articles = convert_to_articles(result, schemas.INPUT_ANNOTATIONS.build_frame())
    base_graph = nx.parse_graphml(serialize_graphml(articles))
    graph = nx.parse_graphml(serialize_graphml(articles, result))
    assert all(attributes.items() <= graph.nodes[node].items() for node, attributes in base_graph.nodes.items())
    assert all(attributes == graph.edges[edge] for edge, attributes in base_graph.edges.items())
    assert graph.nodes["e1"]["description"] == "Arrest"
    assert "event_date" not in graph.nodes["e1"]
    assert {graph.nodes[node]["label"]: edge for node, edge in graph["e1"].items()} == {
        "Police": {"role": "agent", "weight": 1},
        "Joris Malk": {"role": "patient", "weight": 2},
        "Tolmar": {"role": "location", "weight": 1},
    }
