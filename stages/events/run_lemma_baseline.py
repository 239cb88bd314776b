"""Cluster dev and test by trigger lemma within subtopics."""

from cdecr.data import schemas
from cdecr.data.labels import assign_singleton_ids
from cdecr.models.events.lemma_baseline import cluster_by_lemma, tune_lemma_baseline
from cdecr.models.subtopics import DocumentTfidf
from stages.common.context import SCORED_SPLITS, StageContext
from stages.common.event_inputs import read_gold_clusters


def main(context: StageContext) -> None:
    subtopics_config = tune_lemma_baseline(
        context.read_collection("dev"),
        assign_singleton_ids(read_gold_clusters(context, "dev")),
        context.params.subtopics,
        context.params.lemma_baseline,
    )
    for split in SCORED_SPLITS:
        collection = context.read_collection(split)
        clusters = cluster_by_lemma(collection, DocumentTfidf.from_collection(collection), subtopics_config)
        context.write_table(schemas.BASELINE_CLUSTERS, split, clusters)
