import datetime

import numpy as np
import pytest

from cdecr.data.collection import Collection
from cdecr.models.subtopics import DocumentTfidf, cluster_subtopics
from tests.helpers import make_config, make_document


def predict_subtopic_ids(collection, **config_changes):
    config = make_config("subtopics", **config_changes)
    return cluster_subtopics(collection, DocumentTfidf.from_collection(collection), config).subtopic


def test_subtopics_match_fixture_gold(dev_collection):
    collection, _ = dev_collection
    doc_ids = collection.documents.doc_id.groupby(predict_subtopic_ids(collection)).agg(list)
    assert sorted(map(sorted, doc_ids)) == [
        ["doc19", "doc20", "doc21"],
        ["doc22", "doc23", "doc24"],
        ["doc25", "doc26", "doc27"],
    ]


@pytest.mark.parametrize(("split_threshold", "expected"), [(0, [["n", "o"]]), (0.6, [["n"], ["o"]])])
def test_split_threshold_separates_similar_subtopics(split_threshold, expected):
    prefix = "A strong earthquake shook the region and destroyed homes"
    suffixes = ["near Tolmar in Sarn valley, said governor Ines Vale", "off Kesh on Lumi island, said mayor Omar Tell"]
    collection = Collection.from_documents(
        make_document(f"{prefix} {suffix}, {index}.", f"{suffix[0]}{index}")
        for suffix in suffixes
        for index in range(8)
    )
    subtopic_ids = predict_subtopic_ids(collection, split_threshold=split_threshold)
    gold_labels = collection.documents.doc_id.str[0].groupby(subtopic_ids).agg(set)
    assert sorted(map(sorted, gold_labels)) == expected


@pytest.mark.parametrize(("second_year", "expected"), [(2030, [0, 0]), (2035, [0, 1])])
def test_date_distance_separates_identical_texts(second_year, expected):
    dates = [datetime.date(2030, 1, 1), datetime.date(second_year, 1, 1)]
    collection = Collection.from_documents(
        make_document("Snow closed Elm Pass.", str(index), date=date) for index, date in enumerate(dates)
    )
    assert predict_subtopic_ids(collection, threshold=0.5).tolist() == expected


def test_max_documents_limits_subtopic_size():
    collection = Collection.from_documents(
        make_document(f"Snow closed Elm Pass for {index} days.", str(index)) for index in range(20)
    )
    assert 1 < np.bincount(predict_subtopic_ids(collection, max_documents=6)).max() <= 6


def test_single_document_without_words():
    assert predict_subtopic_ids(Collection.from_documents([make_document("...")])).tolist() == [0]
