import pandas as pd

from cdecr.scoring.event_metrics import compute_event_metrics


def build_mentions(cluster_ids):
    return pd.DataFrame({"doc_id": list("aabb"), "start": [0, 5, 0, 5], "end": 9, "cluster_id": list(cluster_ids)})


def test_event_metrics_report_each_variant():
    metrics = compute_event_metrics(
        key=build_mentions("0x0x"),
        response=build_mentions("1232"),
        baseline=build_mentions("1234"),
        topic_clusters=build_mentions("1122"),
        generic_cluster="0",
    )
    assert metrics["headline"]["muc"]["recall"] == metrics["cross_document_pairs"]["recall"] == 50
    assert metrics["without_generic"]["conll"] == 100
    assert metrics["lemma_baseline"]["muc"]["f1"] == 0
    assert metrics["topic_ceiling"]["b3"] == {"precision": 100, "recall": 50, "f1": 66.6667}
