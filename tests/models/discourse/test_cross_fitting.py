import pytest

from cdecr.data.collection import Collection
from cdecr.errors import ConfigError
from cdecr.models.discourse import cross_fitting
from cdecr.models.discourse.cross_fitting import TreebankModels, predict_out_of_fold_trees
from cdecr.models.discourse.document_parsing import parse_documents, predict_document_trees
from cdecr.models.discourse.parser import Parser
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.models.discourse.training import train_parser
from tests.helpers import make_config, make_document


@pytest.fixture
def models(treebank):
    return TreebankModels(
        Segmenter(16, 8, 0).eval(),
        Parser(48, 8, 0, ["NS-only"]).eval(),
        treebank.collection,
        treebank.gold_trees,
        make_config("segmenter", epochs=1, hidden_size=8),
        make_config("parser", epochs=1, hidden_size=8),
    )


def test_no_parser_predicts_its_training_documents(make_tiny_encoder, models, monkeypatch):
    treebank_texts = models.treebank.documents.text
    training_texts_by_parser = {}
    parsed_texts = []

    def record_training(collection, *arguments):
        parser = train_parser(collection, *arguments)
        training_texts_by_parser[parser] = set(collection.documents.text)
        return parser

    def record_prediction(tokens, hidden_states, segmenter, parser):
        assert training_texts_by_parser[parser] == set(treebank_texts) - set(tokens.collection.documents.text)
        parsed_texts.extend(tokens.collection.documents.text)
        return predict_document_trees(tokens, hidden_states, segmenter, parser)

    monkeypatch.setattr(cross_fitting, "train_parser", record_training)
    monkeypatch.setattr(cross_fitting, "predict_document_trees", record_prediction)
    # A training document is matched by its alphanumeric characters, regardless of its id and whitespace.
    seen_document = make_document(treebank_texts[0].replace(" ", "  "), "seen")
    unseen_document = make_document("It rained. We left.", "unseen")
    collection = Collection.from_documents([seen_document, unseen_document])
    encoder = make_tiny_encoder()

    trees = predict_out_of_fold_trees(collection, encoder, models, fold_count=3).set_index("doc_id")

    assert sorted(parsed_texts) == sorted(treebank_texts)
    assert "NS-only" not in trees.labels["seen"]
    assert {start for start, _ in seen_document.sentences} <= set(trees.starts["seen"])
    expected = parse_documents(Collection.from_documents([unseen_document]), encoder, models.segmenter, models.parser)
    assert list(trees.splits["unseen"]) == list(expected.splits[0])


def test_fold_count_above_document_count_raises(make_tiny_encoder, models):
    with pytest.raises(ConfigError, match=r"entity_trees\.fold_count is 7, but the treebank has only 6"):
        predict_out_of_fold_trees(models.treebank, make_tiny_encoder(), models, fold_count=7)
