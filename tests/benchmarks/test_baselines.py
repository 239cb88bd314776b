import numpy as np

from benchmarks.baselines import (
    build_pair_sequences,
    cluster_embeddings,
    embed_sentences,
    run_encoder_pass,
    run_pairwise_baseline,
)
from cdecr.data.collection import Collection
from tests.helpers import make_document


def test_pairwise_baseline_scores_both_orders(dev_collection, make_tiny_encoder):
    collection, _ = dev_collection
    topic_ids = np.zeros(len(collection.documents), int)
    encoder = make_tiny_encoder()
    assert run_pairwise_baseline(build_pair_sequences(collection, topic_ids, encoder, pair_count=40), encoder) == 80


def test_encoder_pass_encodes_every_token(make_tiny_encoder):
    assert run_encoder_pass(np.arange(2500) % 500, make_tiny_encoder()) == 2500


def test_sentence_baseline_clusters_equal_sentences(make_tiny_encoder):
    documents = [make_document("The mill burned. Crews came.", "a"), make_document("The mill burned.", "b")]
    collection = Collection.from_documents(documents)
    cluster_ids = cluster_embeddings(embed_sentences(collection, make_tiny_encoder()), 0.9999)
    assert len(set(zip(collection.sentence_texts, cluster_ids, strict=True))) == len(set(cluster_ids)) == 2
