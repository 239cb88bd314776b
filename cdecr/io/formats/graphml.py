"""Serialization of the event graph, whose edges lead from documents to events, and from events to entities."""

import io
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Protocol

import pandas as pd
lazy import networkx as nx

from cdecr.data import schemas
from cdecr.data.article import Article
from cdecr.io.formats.xml_text import replace_invalid_characters


class EventTables(Protocol):
    """The tables of a `Result` that describe its events beyond their mentions."""

    @property
    def events(self) -> pd.DataFrame: ...

    @property
    def linked_entities(self) -> pd.DataFrame: ...

    @property
    def participants(self) -> pd.DataFrame: ...


def serialize_graphml(articles: Sequence[Article], tables: EventTables | None = None) -> str:
    """Return the event graph of `articles` as GraphML. An edge's weight is its number of mentions.

    Args:
        tables: The result that `articles` were converted from. It adds the entities, and attributes of the events.
    """
    graph = nx.DiGraph()
    document_counts: dict[object, Counter[str]] = defaultdict(Counter)  # by cluster, the mentions per document node
    trigger_counts: dict[object, Counter[str]] = defaultdict(Counter)
    for position, article in enumerate(articles, 1):
        document_node = f"d{position}"
        attributes = _format_attributes(
            kind="document",
            label=article.title or article.id,
            doc_id=article.id,
            date=article.date,
            story_id=article.columns.get("story_id"),
        )
        graph.add_node(document_node, **attributes)
        for mention in article.get_mentions("event"):
            cluster: object = mention.cluster or (article.id, mention.id)
            trigger = " ".join(article.text[mention.start : mention.end].lower().split())
            document_counts[cluster][document_node] += 1
            trigger_counts[cluster][trigger] += 1

    for position, (cluster, mention_counts) in enumerate(document_counts.items(), 1):
        event_node = f"e{position}"
        [(most_common_trigger, _)] = trigger_counts[cluster].most_common(1)
        cluster_id = cluster if isinstance(cluster, str) else None
        attributes = _format_attributes(kind="event", label=most_common_trigger, cluster_id=cluster_id)
        graph.add_node(event_node, **attributes, documents=len(mention_counts), mentions=mention_counts.total())
        for document_node, mention_count in mention_counts.items():
            graph.add_edge(document_node, event_node, weight=mention_count)
    if tables is not None:
        _add_result_tables(graph, tables)
    buffer = io.BytesIO()
    nx.write_graphml_xml(graph, buffer, named_key_ids=True)
    return buffer.getvalue().decode()


def _add_result_tables(graph: nx.DiGraph, tables: EventTables) -> None:
    """Add to the event nodes of `graph` their descriptions and dates, and an edge to each participant and location."""
    event_nodes = {cluster_id: node for node, cluster_id in graph.nodes(data="cluster_id") if cluster_id}
    events = schemas.EVENTS.add_optional_columns(tables.events)
    for cluster_id, label, event_date in zip(events.cluster_id, events.label, events.event_date, strict=True):
        graph.add_node(event_nodes[cluster_id], **_format_attributes(description=label, event_date=event_date))

    participants = tables.participants
    locations = events[events.location_id.notna()]
    entities = tables.linked_entities
    entities = entities[entities.entity_id.isin({*participants.entity_id, *locations.location_id})]
    entity_nodes = {}
    for position, entity in enumerate(entities.itertuples(), 1):
        entity_nodes[entity.entity_id] = node = f"x{position}"
        attributes = _format_attributes(kind="entity", label=entity.label, entity_id=entity.entity_id, type=entity.type)
        graph.add_node(node, **attributes, documents=entity.documents, mentions=entity.mentions)
    for row in participants.itertuples():
        graph.add_edge(event_nodes[row.cluster_id], entity_nodes[row.entity_id], role=row.role, weight=row.mentions)
    for cluster_id, location_id in zip(locations.cluster_id, locations.location_id, strict=True):
        graph.add_edge(event_nodes[cluster_id], entity_nodes[location_id], role="location", weight=1)


def _format_attributes(**values: object) -> dict[str, str]:
    """Return the `values` that are neither null nor empty, as valid XML text."""
    return {name: replace_invalid_characters(str(value)) for name, value in values.items() if pd.notna(value) and value}
