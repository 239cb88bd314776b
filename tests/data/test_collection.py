from dataclasses import replace

import pandas as pd

from cdecr.data.collection import Collection
from cdecr.data.document import DiscourseAnnotation
from cdecr.data.labels import build_label_table
from tests.helpers import make_document

DOCUMENTS = [
    make_document("A 🔥 [fire|f] broke out.\nIt [spread].\n\nNobody [died].", "a"),
    make_document("The [blaze|f] is out.", "b"),
    make_document("Nothing happens here.", "c"),
]


def test_offsets_count_code_points():
    collection = Collection.from_documents(DOCUMENTS[:1])
    assert collection.mentions[["sentence_index", "start", "end", "text"]].to_numpy().tolist() == [
        [0, 4, 8, "fire"],
        [1, 23, 29, "spread"],
        [2, 39, 43, "died"],
    ]
    assert collection.sentences.new_paragraph.tolist() == [False, False, True]


def test_row_order_ignores_ids_and_input_order():
    renamed = [replace(document, id=str(index)) for index, document in enumerate(reversed(DOCUMENTS))]
    pd.testing.assert_frame_equal(
        Collection.from_documents(renamed).mentions.drop(columns="doc_id"),
        Collection.from_documents(DOCUMENTS).mentions.drop(columns="doc_id"),
    )


def test_gold_tree_and_speakers_are_not_inputs():
    annotated = [replace(document, gold_tree=DiscourseAnnotation([0]), speakers=["Ann"]) for document in DOCUMENTS]
    collection = Collection.from_documents(annotated)
    assert collection.discourses == {}
    assert collection.content_hashes == Collection.from_documents(DOCUMENTS).content_hashes


def test_unlabeled_mentions_are_singletons():
    collection = Collection.from_documents(DOCUMENTS)
    cluster_ids = collection.get_cluster_ids(build_label_table(DOCUMENTS))
    cluster_by_text = dict(zip(collection.mentions.text, cluster_ids, strict=True))
    assert cluster_by_text["fire"] == cluster_by_text["blaze"]
    assert len(set(cluster_ids)) == 3


def test_split_by_size_renumbers_indices(dev_collection):
    collection, _ = dev_collection
    parts = collection.split_by_size(400)
    assert 1 < len(parts) < len(collection.documents)
    assert [*part.sentence_texts for part in parts] == collection.sentence_texts
    expected = [collection.sentence_texts[index] for index in collection.mentions.sentence_index]
    assert [part.sentence_texts[index] for part in parts for index in part.mentions.sentence_index] == expected
