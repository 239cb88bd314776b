import math

import pytest

from cdecr.data.collection import Collection
from cdecr.models.events.clustering.pair_clustering import cluster_mentions
from tests.helpers import make_document
from tests.models.events.clustering.helpers import make_pairs, make_params


@pytest.mark.parametrize(
    ("unannotated_doc_ids", "expected"),
    [({"doc"}, [0.9, 0.9, 0.75]), (set(), [0.75, 0.75, 0.6])],
    ids=["detected", "input"],
)
def test_calibration_applies_to_detected_mentions(unannotated_doc_ids, expected):
    collection = Collection.from_documents([make_document("The [fire], the [blaze] and the [flames].")])
    params = make_params(1).model_copy(update={"linked_slope": 2, "singleton_intercept": math.log(2)})
    pairs = make_pairs(collection, [(0, 1, 0.75), (1, 2, 0.4)])
    mentions = cluster_mentions(collection, pairs, params, unannotated_doc_ids)
    assert mentions.confidence.tolist() == pytest.approx(expected)
