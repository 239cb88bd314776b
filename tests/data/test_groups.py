from cdecr.data.groups import split_training_documents
from tests.helpers import make_document


def test_held_out_groups_do_not_train_mention_encoder():
    documents = [
        make_document("It [burned].", doc_id, group=doc_id[0], needs_detection=True)
        for doc_id in ("a1", "a2", "b1", "c1")
    ]
    documents.append(make_document("It [sank].", "annotated"))
    encoder_documents, scorer_documents = split_training_documents(documents, 0.5)
    assert [document.id for document in encoder_documents] == ["b1", "annotated"]
    assert [document.id for document in scorer_documents] == ["a1", "a2", "c1", "annotated"]
