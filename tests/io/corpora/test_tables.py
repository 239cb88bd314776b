from cdecr.data.collection import Collection
from cdecr.io.corpora import tables
from tests.helpers import make_document


def test_topics_default_to_connected_clusters():
    texts = ["A [fire|x].", "The [blaze|x] [spread|y].", "It [grew|y].", "A [flood].", "A [fire|x].", "No [rain]."]
    documents = [make_document(text, str(index), topic="7" if index > 3 else None) for index, text in enumerate(texts)]
    assert tables.build_gold_topic_table(documents).topic.tolist() == [0, 0, 0, 1, 2, 2]


def test_input_collection_omits_labels_of_detected_documents():
    documents = [make_document("A [fire].", "a", needs_detection=True), make_document("A [flood].", "b")]
    assert tables.build_input_collection(documents).mentions.text.tolist() == ["flood"]


def test_speaker_table_has_row_for_each_sentence():
    documents = [make_document("Hi. Hello. Bye.", speakers=["Ann", None, "Ann"]), make_document("It rained. We left.")]
    assert tables.build_speaker_table(documents).speaker.tolist() == [0, -1, 0, -1, -1]


def test_fold_table_refers_to_collection_rows():
    fire, flood, storm = (make_document(f"A [{word}].", word) for word in ("fire", "flood", "storm"))
    folds = {
        0: {"train": [fire], "dev": [flood], "test": [storm]},
        1: {"train": [storm], "dev": [flood], "test": [fire]},
    }
    assert tables.list_unique_documents(folds, ["dev"]) == [flood]
    documents = tables.list_unique_documents(folds)
    collection = Collection.from_documents(documents)
    row_documents = tables.sort_like_collection(documents, collection)
    fold_table = tables.build_fold_table(folds, collection)
    assert len(fold_table) == 6
    for fold, split, doc_index in fold_table.itertuples(index=False):
        assert folds[fold][split] == [row_documents[doc_index]]
