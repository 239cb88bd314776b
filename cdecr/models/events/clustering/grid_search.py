"""The grid search on dev for the coarse weight, the linkage method and the threshold."""

from collections.abc import Callable, Iterable
from itertools import product

import numpy as np
import pandas as pd

from cdecr.algorithms.agglomerative import cut_dendrogram
from cdecr.algorithms.arrays import Ints
from cdecr.config import ClusteringConfig, ClusteringParams, LinkageConfig
from cdecr.data.collection import Collection
from cdecr.models.events.clustering.pair_clustering import MentionGraph
from cdecr.runtime.progress import track_progress

SMOOTHING_RADIUS = 0.05  # on the threshold axis


def run_grid_search(
    collection: Collection,
    pairs: pd.DataFrame,
    compute_conll: Callable[[Ints], float],
    config: ClusteringConfig,
    unannotated_doc_ids: Iterable[str] = (),
    mention_embeddings: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Evaluate every point of the grid that `config` defines. `cluster_mentions` describes the other parameters.

    Args:
        compute_conll: Maps the cluster id of each mention to the CoNLL F1.

    Returns:
        A row for each point, with the required fields of `ClusteringParams`, and `conll` in percent.
    """
    graph = MentionGraph.from_pairs(collection, pairs, unannotated_doc_ids, mention_embeddings)
    thresholds = np.arange(config.min_threshold, 1, config.threshold_step).round(6)
    fixed_params = config.model_dump(include=set(LinkageConfig.model_fields))
    combinations = list(product(config.coarse_weights, config.methods))
    rows = []
    for coarse_weight, method in track_progress(combinations, "Tuning the clustering"):
        params = ClusteringParams(
            coarse_weight=coarse_weight, method=method, threshold=config.min_threshold, **fixed_params
        )
        merges = graph.compute_merges(graph.build_edges(params), params)
        for threshold in thresholds:
            conll = compute_conll(cut_dendrogram(graph.node_count, merges, threshold)[graph.node_ids])
            scores = {"threshold": threshold, "conll": round(100 * conll, 4)}
            rows.append(params.model_dump(exclude_unset=True) | scores)
    return pd.DataFrame(rows)


def select_clustering_params(grid_scores: pd.DataFrame) -> ClusteringParams:
    """Return the row of `grid_scores`, a result of `run_grid_search`, with the highest smoothed `conll`.

    Scores are averaged over nearby thresholds, because an isolated peak on a small dev split is noise.
    The middle row wins a tie.
    """
    curves = grid_scores.groupby(["coarse_weight", "method"])
    smoothed_scores = pd.concat(_smooth_curve(curve) for _, curve in curves)
    best_rows = grid_scores.loc[smoothed_scores.index[smoothed_scores == smoothed_scores.max()]]
    return ClusteringParams(**best_rows.iloc[len(best_rows) // 2].drop("conll"))


def _smooth_curve(curve: pd.DataFrame) -> pd.Series:
    """Return for each row of `curve` the mean `conll` of the rows with a threshold within `SMOOTHING_RADIUS`."""
    thresholds = curve.threshold.to_numpy()
    is_in_window = np.abs(thresholds[:, None] - thresholds) < SMOOTHING_RADIUS + 1e-6
    return pd.Series(is_in_window @ curve.conll.to_numpy() / is_in_window.sum(1), curve.index).round(6)
