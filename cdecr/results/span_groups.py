"""Output of a result's clusters to the span groups of spaCy's `Doc`s."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd
lazy from spacy.tokens import Doc, SpanGroup

from cdecr.results.result import Result

# As in spaCy's `CoreferenceResolver`, a key is a prefix and a serial number from 1.
_GROUP_KEY = re.compile(r"(?:event|entity)_clusters_\d+")
_ROW_COLUMNS = ["start", "end", "cluster_id", "label", "documents", "span_label"]


def write_span_groups(result: Result, doc_ids: Sequence[str], spacy_docs: Sequence[Doc | None]) -> None:
    """Replace the groups `event_clusters_N` and `entity_clusters_N` in the `spans` of each of `spacy_docs`.

    Args:
        result: The clusters to write.
        doc_ids: The id in `result` of each input item.
        spacy_docs: The `Doc` of each input item, or None if it has none.
    """
    doc_by_id = {doc_id: doc for doc_id, doc in zip(doc_ids, spacy_docs, strict=True) if doc is not None}
    if not doc_by_id:
        return
    for doc in doc_by_id.values():
        for key in list(filter(_GROUP_KEY.fullmatch, doc.spans)):
            del doc.spans[key]
    for prefix, (mentions, clusters) in _select_tables(result).items():
        input_mentions = mentions.loc[mentions.doc_id.isin(doc_by_id), ["doc_id", "start", "end", "cluster_id"]]
        rows = input_mentions.merge(clusters[_ROW_COLUMNS[2:]], on="cluster_id").sort_values(["start", "end"])
        for doc_id, document_rows in rows.groupby("doc_id"):
            _add_groups(doc_by_id[doc_id], prefix, document_rows[_ROW_COLUMNS].to_numpy().tolist())


def _select_tables(result: Result) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
    """Return the mentions and the clusters for each key prefix. Both tables have a `cluster_id`."""
    if len(result.linked_entities):
        entity_mentions = result.entity_mentions.rename(columns={"entity_id": "cluster_id"})
        entities = result.linked_entities.rename(columns={"entity_id": "cluster_id"})
        entities["span_label"] = entities["type"].str.upper()
    else:  # only input entity mentions were resolved, each within its document
        entity_mentions = result.mentions[result.mentions.kind == "entity"]
        entities = result.entities.assign(documents=1, span_label="ENTITY")
    return {
        "event_clusters": (result.event_mentions, result.events.assign(span_label="EVENT")),
        "entity_clusters": (entity_mentions, entities),
    }


def _add_groups(doc: Doc, prefix: str, rows: Iterable[tuple[int, int, str, str, int, str]]) -> None:
    """Add a group to `doc` for each cluster of `rows`, which have `_ROW_COLUMNS`. Spans expand to whole tokens."""
    key_by_cluster: dict[str, str] = {}
    added_spans = set()
    for start, end, cluster_id, label, document_count, span_label in rows:
        key = key_by_cluster.setdefault(cluster_id, f"{prefix}_{len(key_by_cluster) + 1}")
        if key not in doc.spans:
            attrs = {"id": cluster_id, "label": label, "documents": document_count}
            doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs)
        span = doc.char_span(start, end, label=span_label, alignment_mode="expand", span_id=cluster_id)
        if span is not None and span not in added_spans:  # one token may contain two mentions of a cluster
            added_spans.add(span)
            doc.spans[key].append(span)
