"""Cluster the documents of each group into topics and subtopics."""

import pandas as pd

from cdecr.data import schemas
from cdecr.data.groups import iterate_groups
from cdecr.models.subtopics import DocumentTfidf, cluster_subtopics
from stages.common.context import StageContext


def main(context: StageContext) -> None:
    for split in context.all_splits:
        group_ids = context.read_table(schemas.GROUPS, split).group.to_numpy()
        tables = []
        first_id = 0  # keeps the ids of different groups distinct
        for group in iterate_groups(context.read_input_collection(split), group_ids):
            document_tfidf = DocumentTfidf.from_collection(group.collection)
            table = cluster_subtopics(group.collection, document_tfidf, context.params.subtopics)
            tables.append((table + first_id).assign(doc_index=group.doc_rows))
            first_id += len(table)
        context.write_table(schemas.SUBTOPICS, split, pd.concat(tables).sort_values("doc_index"))
