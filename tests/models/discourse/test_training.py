from cdecr.models.discourse.inference import build_single_document_texts, parse_texts
from cdecr.models.discourse.parser import Parser
from cdecr.models.discourse.segmenter import build_edu_table
from cdecr.models.discourse.training import train_parser
from cdecr.scoring.parseval import build_parses, score_parseval
from tests.helpers import make_config


def test_parser_fits_training_set(treebank, tmp_path):
    collection = treebank.collection
    edus = build_edu_table(treebank.tokens, treebank.hidden_states, treebank.start_tokens)
    config = make_config("parser", epochs=50, hidden_size=64, learning_rate=0.01, dropout=0)
    path = tmp_path / "parser.safetensors"
    train_parser(collection, edus, treebank.gold_trees, config).save(path)
    predicted_trees = parse_texts(collection, edus, build_single_document_texts(collection), Parser.load(path))
    assert score_parseval(build_parses(edus, treebank.gold_trees), build_parses(edus, predicted_trees))["full"] == 100
