import numpy as np
import pytest

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.models.bridges.summaries import append_summaries, append_summary_edus
from tests.helpers import make_document

EMBEDDING = np.ones(2, np.float16)
COLLECTION = Collection.from_documents([make_document("It [fell]. We ran.", "a"), make_document("It [rose].", "b")])
EDUS = schemas.EDUS.conform_frame(COLLECTION.sentences.assign(sentence_index=range(3), embedding=[EMBEDDING] * 3))
SUMMARIES = schemas.SUMMARIES.build_frame(
    [(1, "up, then down", 0, 3, EMBEDDING), (1, "up, then down", 4, 13, EMBEDDING), (0, "down", 0, 4, EMBEDDING)]
)


def test_append_summaries_adds_single_sentence_documents():
    extended = append_summaries(COLLECTION, SUMMARIES)
    assert extended.sentence_texts == [*COLLECTION.sentence_texts, "up, then down", "down"]
    assert extended.sentences.doc_index.tolist()[3:] == [2, 3]
    assert extended.documents.doc_id.is_unique
    assert extended.documents.index.tolist() == [0, 1, 2, 3]
    assert extended.mentions.equals(COLLECTION.mentions)


def test_append_summary_edus_refers_to_appended_documents():
    edus = append_summary_edus(COLLECTION, EDUS, SUMMARIES)
    assert edus.loc[3:, list(schemas.SPANS.columns)].to_numpy().tolist() == [[2, 3, 0, 3], [2, 3, 4, 13], [3, 4, 0, 4]]
    assert edus.dtypes.equals(EDUS.dtypes)


def test_append_summary_edus_rejects_extended_collection():
    with pytest.raises(ValueError, match="expected both without the summaries"):
        append_summary_edus(append_summaries(COLLECTION, SUMMARIES), EDUS, SUMMARIES)


def test_empty_summaries_return_inputs():
    summaries = schemas.SUMMARIES.build_frame()
    assert append_summaries(COLLECTION, summaries) is COLLECTION
    assert append_summary_edus(COLLECTION, EDUS, summaries) is EDUS
