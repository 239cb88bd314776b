import pytest

from cdecr.data.collection import Collection
from cdecr.models.events.clustering.pair_scores import interpolate_logits
from tests.helpers import make_document
from tests.models.events.clustering.helpers import make_pairs, make_params


def test_coarse_logit_replaces_missing_cross_encoder_logit():
    collection = Collection.from_documents([make_document("It [rose], [fell] and [broke].")])
    pairs = make_pairs(collection, [(0, 1, 0.2), (0, 2, 0.3)], [(0, 1, 0.8)])
    assert interpolate_logits(pairs, make_params(0.5)).probability.tolist() == pytest.approx([0.5, 0.3])


@pytest.mark.parametrize(("topic_ids", "expected_probability"), [([0, 0], 0.25), ([0, 1], 0.5)])
def test_subtopic_penalty_applies_within_topic(topic_ids, expected_probability):
    collection = Collection.from_documents([make_document("It [rose].", "a"), make_document("It [grew].", "b")])
    pairs = make_pairs(collection, [(0, 1, 0.5)], subtopic_ids=[0, 1], topic_ids=topic_ids)
    assert interpolate_logits(pairs, make_params(0)).probability[0] == pytest.approx(expected_probability)


def test_detected_penalty_applies_across_documents():
    collection = Collection.from_documents([make_document("[It] [rose].", "a"), make_document("[It] [grew].", "b")])
    pairs = make_pairs(collection, [(0, 1, 0.5), (1, 3, 0.5)], unannotated_doc_ids={"a"})
    assert interpolate_logits(pairs, make_params(1)).probability.tolist() == pytest.approx([0.5, 0.2])
