from itertools import combinations

import pandas as pd
import pytest
import transformers

from cdecr.data import parquet, schemas
from cdecr.data.collection import Collection
from cdecr.errors import ModelError
from cdecr.models.bridges import summary_baseline
from cdecr.models.bridges.selection import build_document_pairs
from cdecr.models.bridges.summaries import append_summaries, append_summary_edus
from cdecr.models.bridges.summary_baseline import Summarizer, build_summary_bridges
from cdecr.models.discourse.edu_index import EduIndex
from cdecr.models.discourse.inference import parse_texts
from cdecr.models.discourse.parser import Parser
from cdecr.models.discourse.path_features import extract_tree_features
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.models.embedder import Embedder
from cdecr.models.embedding import embed_collection
from tests.helpers import make_config, make_document

TEXTS = ["Dams [burst]. Walls [fell].", "Towns [flood]. Who knew?", "Rivers [rose] at night.", "A mill [burned]."]
COLLECTION = Collection.from_documents(make_document(text, str(index)) for index, text in enumerate(TEXTS))
PAIRS = pd.DataFrame(combinations(COLLECTION.mentions.index, 2), columns=schemas.PAIR_COLUMNS)


@pytest.fixture(scope="module")
def encoder(make_tiny_encoder):
    return make_tiny_encoder()


@pytest.fixture
def segmenter():
    """A segmenter that starts an EDU at every word."""
    model = Segmenter(16, 8, 0).eval()
    model.output.bias.data.fill_(100)
    return model


def summarize_texts(texts):
    return [f"In short {text}" for text in texts]


def build_tables(topic_ids, summarizer, encoder, segmenter):
    document_pairs = build_document_pairs(COLLECTION, pd.DataFrame({"topic": topic_ids}), PAIRS)
    return build_summary_bridges(COLLECTION, document_pairs, summarizer, encoder, segmenter)


@pytest.mark.parametrize("part_characters", [20_000, 1])
def test_bridge_is_summaries_of_both_documents(encoder, segmenter, part_characters, monkeypatch, tmp_path):
    monkeypatch.setattr(summary_baseline, "PART_CHARACTERS", part_characters)
    topic_ids = [1, 0, 0, 0]
    summaries, bridges = build_tables(topic_ids, summarize_texts, encoder, segmenter)
    parquet.write_table(summaries, schemas.SUMMARIES, tmp_path / "summaries.parquet")
    summaries = parquet.read_table(schemas.SUMMARIES, tmp_path / "summaries.parquet")

    assert set(summaries.doc_index) == {1, 2, 3}
    assert summaries.text.tolist() == summarize_texts(COLLECTION.documents.text[summaries.doc_index])
    sentence_texts = append_summaries(COLLECTION, summaries).sentence_texts
    assert len(bridges) == 7  # six pairs of documents, and the document that has two mentions
    for row in bridges.itertuples():
        doc_indices = [row.first_doc_index, row.second_doc_index]
        needs_bridge = 0 < row.first_doc_index < row.second_doc_index
        expected = summarize_texts(COLLECTION.documents.text[doc_indices]) if needs_bridge else []
        assert [sentence_texts[index] for index in row.bridge] == expected


def test_summary_bridges_are_parsed(encoder, segmenter):
    summaries, bridges = build_tables([0, 0, 0, 0], summarize_texts, encoder, segmenter)
    edus = embed_collection(COLLECTION, Embedder(encoder, segmenter, make_config("embeddings"))).edus.to_frame()
    edus = append_summary_edus(COLLECTION, edus, summaries)
    collection = append_summaries(COLLECTION, summaries)

    trees = parse_texts(collection, edus, bridges, Parser(48, 8, 0, ["NN-joint"]).eval())

    texts = collection.documents.text
    edu_texts = [texts[edu.doc_index][edu.start : edu.end] for edu in edus.itertuples()]
    edu_index = EduIndex(collection, edus)
    for row in trees[trees.first_doc_index != trees.second_doc_index].itertuples():
        first_text, second_text = texts[[row.first_doc_index, row.second_doc_index]]
        expected = "".join([first_text, *summarize_texts([first_text, second_text]), second_text])
        edu_indices = edu_index.get_edu_indices(row.first_doc_index, row.second_doc_index, row.bridge)
        assert "".join(edu_texts[index] for index in edu_indices).replace(" ", "") == expected.replace(" ", "")
        assert len(row.splits) == len(edu_indices) - 1
    assert len(extract_tree_features(collection, edus, trees, PAIRS)) == len(PAIRS)


def test_no_summaries_without_pairs_of_one_topic(encoder, segmenter):
    summaries, bridges = build_tables([0, 1, 2, 3], pytest.fail, encoder, segmenter)
    assert summaries.empty
    assert list(summaries) == list(schemas.SUMMARIES.columns)
    assert bridges.bridge.map(len).tolist() == [0] * 7


def test_summarizer_batches_keep_input_order(encoder, tmp_path, monkeypatch):
    config = transformers.T5Config(
        vocab_size=encoder.model.config.vocab_size,
        d_model=16,
        d_kv=8,
        d_ff=16,
        num_layers=1,
        num_heads=2,
        initializer_factor=5.0,
        pad_token_id=1,
        decoder_start_token_id=1,
        eos_token_id=2,
    )
    transformers.T5ForConditionalGeneration(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(encoder.config.name).save_pretrained(tmp_path)
    monkeypatch.setattr(summary_baseline, "MAX_SUMMARY_TOKENS", 4)
    summarizer = Summarizer(str(tmp_path), encoder.config)
    texts = ["The river rose over its banks. " * 4, "A mill burned.", "Who knew that the dam would burst?"]

    summaries = summarizer(texts)

    assert len(set(summaries)) > 1
    assert summaries == [*summarizer([text]) for text in texts]
    monkeypatch.setattr(summarizer.tokenizer, "batch_decode", lambda *_, **__: [" "])
    assert summarizer(texts[:1]) == ["…"]


def test_summarizer_raises_for_empty_directory(encoder, tmp_path):
    with pytest.raises(ModelError, match="Cannot load the summarizer"):
        Summarizer(str(tmp_path), encoder.config)
