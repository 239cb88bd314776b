"""The event coreference metrics that the evaluation protocol reports for one split."""

import pandas as pd

from cdecr.scoring.coreference import score_clusters, score_cross_document_pairs
from cdecr.scoring.mention_alignment import SPAN_COLUMNS, align_mentions, score_mention_tables


def compute_event_metrics(
    key: pd.DataFrame,
    response: pd.DataFrame,
    baseline: pd.DataFrame,
    topic_clusters: pd.DataFrame,
    generic_cluster: str | None,
) -> dict[str, dict[str, object]]:
    """Score `response` against `key` under each variant of the protocol. All four tables have the label columns.

    Args:
        key: The gold clusters.
        response: The predicted clusters.
        baseline: The clusters of the lemma baseline.
        topic_clusters: The mentions with one cluster for each predicted topic. They give `topic_ceiling`, the score of
            the gold clusters split by topic.
        generic_cluster: The id of the key's cluster of generic mentions, if it has one.

    Returns:
        The scores in percent by variant. `headline` includes singletons and `generic_cluster`.
    """
    gold, predicted, doc_indices = align_mentions(key, response)
    topic_gold, topics, _ = align_mentions(key, topic_clusters)
    gold_within_topics = topic_gold * (topics.max() + 1) + topics
    pair_score = score_cross_document_pairs(gold, predicted, doc_indices)
    metrics = {
        "headline": score_clusters(gold, predicted).to_percentages(),
        "without_singletons": score_clusters(gold, predicted, singletons=False).to_percentages(),
        "cross_document_pairs": dict[str, object](pair_score.to_percentages()),
        "lemma_baseline": score_mention_tables(key, baseline).to_percentages(),
        "topic_ceiling": score_clusters(topic_gold, gold_within_topics).to_percentages(),
    }
    if generic_cluster is not None:
        specific_key = key[key.cluster_id != generic_cluster]
        specific_response = response.merge(specific_key[SPAN_COLUMNS])
        metrics["without_generic"] = score_mention_tables(specific_key, specific_response).to_percentages()
    return metrics
