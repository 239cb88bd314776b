"""Score dev and test, each pooled over the folds, and join the gold labels to the mention indices."""

import json
from typing import Any

import pandas as pd

from cdecr.data import schemas
from cdecr.data.document import SPLITS
from cdecr.runtime.files import read_text
from cdecr.scoring.coreference import score_clusters
from cdecr.scoring.mention_alignment import align_mentions
from stages.common.context import ENTITY_SPLIT, SCORED_SPLITS, StageContext
from stages.common.metrics import write_metrics


def main(context: StageContext) -> None:
    headline: dict[str, Any] = {}
    without_singletons = {}
    for split in SCORED_SPLITS:
        key, response, _ = align_mentions(
            context.read_table(schemas.LABELS, split), context.read_table(schemas.CLUSTERS, split)
        )
        headline[split] = score_clusters(key, response).to_percentages()
        without_singletons[split] = score_clusters(key, response, singletons=False).to_percentages()
    clustering = json.loads(read_text(context.clustering_path))
    write_metrics(context, headline | {"without_singletons": without_singletons, "clustering": clustering})
    _write_mention_labels(context)


def _write_mention_labels(context: StageContext) -> None:
    # A document is in different splits of different folds.
    labels = pd.concat(context.read_table(schemas.LABELS, split) for split in SPLITS).drop_duplicates()
    mentions = context.read_table(schemas.INPUT_MENTIONS, ENTITY_SPLIT)
    mentions = mentions.merge(labels.rename(columns={"cluster_id": "gold_cluster_id"}), "left", validate="1:1")
    context.write_table(schemas.MENTION_LABELS, ENTITY_SPLIT, mentions)
