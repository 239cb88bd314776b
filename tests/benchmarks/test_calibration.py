import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration import build_examples, compute_calibration_error, fit_scaling
from cdecr import Article, Mention
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.models.events.clustering.confidence import scale_logits
from cdecr.results.result import Result
from tests.helpers import make_document


def test_fit_scaling_recovers_parameters():
    confidences = np.linspace(0.05, 0.95, 19)
    examples = pd.DataFrame({"confidence": confidences, "target": scale_logits(confidences, 2, -1)})
    assert fit_scaling(examples) == pytest.approx((2, -1), abs=0.01)


def test_calibration_error():
    assert compute_calibration_error(np.array([0.25, 0.25, 1, 1]), np.array([0, 1, 1, 1])) == 0.125


def test_targets_count_peers_in_other_articles():
    texts = {"a": "A [fire|f] and [smoke] [rose].", "b": "The [blaze|f] [spread|s].", "c": "The [flood|g] came."}
    documents = [make_document(text, doc_id) for doc_id, text in texts.items()]
    articles = [
        Article(
            id=document.id,
            text=document.text,
            mentions=[
                Mention(id=mention.id, start=mention.start, end=mention.end, cluster=mention.cluster)
                for mention in document.mentions
                if mention.cluster
            ],
        )
        for document in documents
    ]
    collection = Collection.from_documents(documents)
    words = collection.mentions.text
    mentions = collection.mentions.assign(
        kind="event", cluster_id=words.where(words.isin(["rose", "spread"]), "e1"), confidence=0.5
    )
    steps = {name: getattr(collection, name) for name in ("documents", "sentences", "mentions")}
    result = Result(
        collection.documents, mentions, schemas.EVENTS.build_frame(), schemas.STORIES.build_frame(), (), steps
    )
    targets = build_examples(articles, result).target.rename(words).to_dict()
    assert targets == {"fire": 0.5, "smoke": 0, "blaze": 1 / 3, "flood": 0, "rose": 1, "spread": 0}
