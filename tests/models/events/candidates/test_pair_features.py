import numpy as np
import pandas as pd

from cdecr.data.collection import Collection
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.models.events.candidates import pair_features
from cdecr.models.events.candidates.pair_features import COLUMN_ORDER
from cdecr.runtime import spill
from tests.helpers import make_config, make_document
from tests.models.events.helpers import extract_all_pair_features, make_embeddings, make_representations

COLLECTION = Collection.from_documents([make_document("Lee [shot] twice. The [shootings] [ended].")])


def test_listed_features_come_first_as_float32():
    features = extract_all_pair_features(COLLECTION)
    expected_columns = [*PAIR_COLUMNS, *COLUMN_ORDER]
    assert features.columns[: len(expected_columns)].tolist() == expected_columns
    assert (features.dtypes.drop(PAIR_COLUMNS) == np.float32).all()


def test_mention_embeddings_append_features():
    lexical_features = extract_all_pair_features(COLLECTION)
    features = extract_all_pair_features(COLLECTION, make_embeddings(3, 4).assign(salience=[1.0, 2.0, 3.0]))
    pd.testing.assert_frame_equal(features.iloc[:, : lexical_features.shape[1]], lexical_features)
    assert features.salience_min.tolist() == [1, 1, 2]
    assert features.salience_max.tolist() == [2, 3, 3]


def test_empty_table_concatenates_without_changing_features():
    empty_table = extract_all_pair_features(Collection.from_documents([make_document("It [rained].")]))
    assert empty_table.empty
    features = extract_all_pair_features(COLLECTION)
    pd.testing.assert_frame_equal(pd.concat([empty_table, features], ignore_index=True), features)


def test_spilled_chunks_match_table(dev_collection, monkeypatch):
    collection = dev_collection[0]
    mention_embeddings = make_embeddings(len(collection.mentions), 8).assign(salience=0.0)
    arguments = (collection, make_representations(collection), mention_embeddings, make_config("candidates"))
    expected = pair_features.extract_pair_features(*arguments)
    monkeypatch.setattr(pair_features, "CHUNK_SIZE", len(expected) // 3)
    monkeypatch.setattr(spill, "MAX_MEMORY_BYTES", 1)
    actual = pd.concat(pair_features.iterate_pair_features(*arguments))
    pd.testing.assert_frame_equal(actual, expected, check_like=True)
