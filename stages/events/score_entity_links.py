"""Score entity detection, and cross-document entity coreference with gold and with detected mentions."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from cdecr.data import schemas
from cdecr.data.labels import filter_rows_in_spans
from cdecr.models.entities.linking.clustering import cluster_entities
from cdecr.models.entities.linking.scorer import EntityLinker, build_entity_tables
from cdecr.models.entities.mention_spans import reduce_to_heads
from cdecr.models.subtopics import DocumentTfidf, cluster_subtopics
from cdecr.runtime.files import write_json
from cdecr.scoring.mention_alignment import score_mention_tables
from cdecr.scoring.mention_detection import score_detection
from stages.common.context import SCORED_SPLITS, StageContext
from stages.common.entity_inputs import EntitySplit, predict_entity_mentions, read_entity_split
from stages.common.entity_layout import skip_without_annotations


def main(context: StageContext) -> None:
    metrics: dict[str, dict[str, Any]] = defaultdict(dict)
    if not skip_without_annotations(context, "entities/clusters"):
        for split in SCORED_SPLITS:
            for view, scores in score_split(context, read_entity_split(context, split)).items():
                metrics[view][split] = scores
    write_json(context.directory / "entity_scores.json", metrics)


def score_split(context: StageContext, split: EntitySplit) -> dict[str, Any]:
    """Return the scores of `split` by view, and write the clusters of its detected mentions.

    A detected mention matches the gold mention that has the same head word.
    """
    linker = EntityLinker.load(context.get_weights_path("entity_linker"))
    document_tfidf = DocumentTfidf.from_collection(split.collection)
    subtopics = cluster_subtopics(split.collection, document_tfidf, context.params.subtopics)

    def predict_clusters(input_mentions: pd.DataFrame | None) -> pd.DataFrame:
        mentions = predict_entity_mentions(context, split, input_mentions)
        tables = build_entity_tables(mentions, split.collection, document_tfidf, subtopics, linker)
        return mentions.assign(cluster_id=cluster_entities(**tables).astype(str), confidence=np.nan)

    key = split.entity_mentions
    detected = predict_clusters(None)
    split.layout.write_table(schemas.CLUSTERS, split.name, detected)
    annotated_spans = split.layout.read_table(schemas.ANNOTATED_SPANS, split.name)
    key_heads = filter_rows_in_spans(reduce_to_heads(key), annotated_spans)
    detected_heads = filter_rows_in_spans(reduce_to_heads(detected), annotated_spans)
    return {
        "entities": score_mention_tables(key, predict_clusters(key)).to_percentages(),
        "entity_detection": score_detection(key_heads, detected_heads, annotated_spans).to_percentages(),
        "detected_entities": score_mention_tables(key_heads, detected_heads).to_percentages(),
    }
