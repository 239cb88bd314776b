"""The table of events by source, which is derived from the other tables of a result."""

import pandas as pd

from cdecr.data import schemas
from cdecr.data.sources import find_sources


def build_event_source_table(documents: pd.DataFrame, mentions: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Return a table `EVENT_SOURCES`, with a row for each event and each source that mentions it.

    Rows are in the order of `events`, then by descending document count, then by source. `mentions` of entities, and
    those in `documents` without a source, are not counted.
    """
    source_indices, source_names = pd.factorize(find_sources(documents), sort=True)
    mentions = mentions.loc[mentions.kind == "event", ["doc_id", "cluster_id"]]
    doc_indices = pd.Index(documents.doc_id).get_indexer(mentions.doc_id)
    rows = pd.DataFrame(
        {
            "event_index": pd.Index(events.cluster_id).get_indexer(mentions.cluster_id),
            "source_index": source_indices[doc_indices],
            "doc_index": doc_indices,
            "timestamp": pd.to_datetime(documents.date).to_numpy()[doc_indices],
        }
    )
    rows = rows[(rows.source_index >= 0) & (rows.doc_index >= 0) & (rows.event_index >= 0)]
    table = rows.groupby(["event_index", "source_index"], as_index=False).agg(
        documents=("doc_index", "nunique"),
        mentions=("doc_index", "size"),
        first_date=("timestamp", "min"),
        last_date=("timestamp", "max"),
    )
    table = table.sort_values(["event_index", "documents", "source_index"], ascending=[True, False, True])
    table["cluster_id"] = events.cluster_id.array.take(table.event_index)
    table["source"] = source_names.array.take(table.source_index)
    return schemas.EVENT_SOURCES.conform_frame(table)
