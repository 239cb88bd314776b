import pandas as pd

from cdecr.config import ClusteringParams
from cdecr.data.collection import Collection
from cdecr.models.events.clustering.grid_search import run_grid_search, select_clustering_params
from cdecr.models.events.clustering.pair_clustering import cluster_mentions
from tests.helpers import make_config, make_document
from tests.models.events.clustering.helpers import make_pairs, make_params


def test_selection_prefers_plateau_to_isolated_peak():
    curve = pd.DataFrame({"threshold": [0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4], "conll": [70, 85, 70, 83, 84, 83, 70]})
    grid_scores = curve.assign(**make_params(0.5).model_dump(exclude={"threshold"}))
    assert select_clustering_params(grid_scores) == make_params(0.5, threshold=0.3)


def test_grid_search_evaluates_the_clusters_of_each_point():
    collection = Collection.from_documents([make_document("The [fire], the [blaze] and the [flames].")])
    pairs = make_pairs(collection, [(0, 1, 0.9), (1, 2, 0.7), (0, 2, 0.1)], [(0, 1, 0.2)])
    config = make_config("clustering", coarse_weights=[0, 1], min_threshold=0.15, threshold_step=0.3)
    grid_scores = run_grid_search(collection, pairs, lambda cluster_ids: len(set(cluster_ids)) / 100, config)
    assert len(grid_scores) == 2 * 2 * 3
    for row in grid_scores.to_dict("records"):
        cluster_count = row.pop("conll")
        assert cluster_mentions(collection, pairs, ClusteringParams(**row)).cluster_id.nunique() == cluster_count
