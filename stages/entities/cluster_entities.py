"""Select the clustering params on each fold's dev, and cluster its dev and test with them."""

import pandas as pd

from cdecr.data import schemas
from cdecr.models.entities.decoding import build_cluster_table, search_clustering_params
from cdecr.runtime.files import write_json
from stages.common.context import ENTITY_SPLIT, SCORED_SPLITS, StageContext
from stages.common.folds import read_folds


def main(context: StageContext) -> None:
    all_scores = context.read_table(schemas.ANTECEDENT_SCORES, ENTITY_SPLIT)
    params_by_fold = {}
    tables_by_split: dict[str, list[pd.DataFrame]] = {split: [] for split in SCORED_SPLITS}
    for fold in read_folds(context):
        scores = all_scores[all_scores.fold == fold.index]
        selected = search_clustering_params(fold.read_gold_clusters("dev"), scores, context.params.entity_clustering)
        params_by_fold[fold.index] = selected.model_dump()
        clusters = build_cluster_table(fold.collection, scores, selected)
        clusters["cluster_id"] = f"{fold.index}-" + clusters.cluster_id
        for split, tables in tables_by_split.items():
            tables.append(clusters[fold.get_mention_mask(split)])
    write_json(context.clustering_path, params_by_fold)
    for split, tables in tables_by_split.items():
        context.write_table(schemas.CLUSTERS, split, pd.concat(tables))
