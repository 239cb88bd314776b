"""Select the clustering params by a grid search on dev, and cluster dev and test with them."""

from statistics import mean

import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data import schemas
from cdecr.models.events.clustering.grid_search import run_grid_search, select_clustering_params
from cdecr.models.events.clustering.pair_clustering import cluster_mentions
from cdecr.models.events.clustering.pair_scores import merge_pair_scores
from cdecr.runtime.files import write_json, write_text
from cdecr.scoring.groups import score_groups
from stages.common.context import StageContext
from stages.common.event_inputs import read_unannotated_doc_ids


def main(context: StageContext) -> None:
    grid_scores = search_dev(context)
    selected = select_clustering_params(grid_scores)
    write_json(context.clustering_path, selected.model_dump(mode="json"))
    write_text(context.directory / "grid_search.csv", grid_scores.to_csv(index=False))
    is_on_curve = (grid_scores.coarse_weight == selected.coarse_weight) & (grid_scores.method == selected.method)
    write_text(context.directory / "thresholds.csv", grid_scores[is_on_curve].to_csv(index=False))

    for split in context.resolved_splits:
        clusters = cluster_mentions(
            context.read_collection(split),
            read_pair_scores(context, split),
            selected,
            read_unannotated_doc_ids(context, split),
            context.read_table(schemas.GENERIC_MENTIONS, split),
            context.read_table(schemas.MENTION_EMBEDDINGS, split),
        )
        context.write_table(schemas.CLUSTERS, split, clusters)


def search_dev(context: StageContext) -> pd.DataFrame:
    """Return the mean CoNLL F1 over the groups of dev at each point of the grid."""
    collection = context.read_collection("dev")
    groups = context.read_table(schemas.GROUPS, "dev")
    labels = context.read_table(schemas.LABELS, "dev")

    def compute_conll(cluster_ids: Ints) -> float:
        response = collection.mentions.assign(cluster_id=cluster_ids)
        return mean(scores.conll for scores in score_groups(collection, groups, labels, response).values())

    return run_grid_search(
        collection,
        read_pair_scores(context, "dev"),
        compute_conll,
        context.params.clustering,
        read_unannotated_doc_ids(context, "dev"),
        context.read_table(schemas.MENTION_EMBEDDINGS, "dev"),
    )


def read_pair_scores(context: StageContext, split: str) -> pd.DataFrame:
    """Return the logits and flags of each candidate pair of `split`."""
    return merge_pair_scores(
        context.read_collection(split),
        context.read_table(schemas.SUBTOPICS, split),
        context.read_table(schemas.COARSE_SCORES, split),
        context.read_table(schemas.CROSS_ENCODER_SCORES, split),
        read_unannotated_doc_ids(context, split),
        context.read_table(schemas.CONFLICTS, split),
    )
