"""The readers of public corpora against the published counts."""

from pathlib import Path

import pytest

from cdecr.data.labels import build_label_table
from cdecr.io.corpora.combined import read_combined_entities
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.ecb import read_ecb
from cdecr.io.corpora.gum import TREE_NAME, get_genre, read_gum, read_ontogum
from cdecr.io.corpora.gvc import read_gvc
from cdecr.io.corpora.litbank import FOLDS, read_litbank
from cdecr.io.corpora.news import read_news, read_news_articles
from cdecr.io.corpora.tables import build_entity_label_table, build_event_type_table, build_gold_topic_table
from cdecr.io.corpora.wec import read_wec
from cdecr.io.formats.rst_dis import parse_dis
from tests.helpers import ROOT

MANIFEST_DIRECTORY = ROOT / "data" / "corpora"


@pytest.fixture
def make_downloader(find_public_data, monkeypatch, tmp_path):
    def make_local_downloader(name):
        monkeypatch.setenv("CDECR_CORPORA", str(find_public_data(name).parent))
        return CorpusDownloader(MANIFEST_DIRECTORY / f"{name}.json", tmp_path)

    return make_local_downloader


def count_labels(documents):
    """Return the counts of labeled documents, mentions, clusters and singletons."""
    labels = build_label_table(documents)
    cluster_sizes = labels.cluster_id.value_counts()
    return labels.doc_id.nunique(), len(labels), len(cluster_sizes), (cluster_sizes == 1).sum()


def test_ecb_counts(make_downloader):
    splits = read_ecb(make_downloader("ecb"))
    expected = [(574, 3808, 1527, 1116), (196, 1245, 409, 280), (206, 1780, 805, 623)]
    assert [count_labels(documents) for documents in splits.values()] == expected
    assert not any(document.text.startswith("http") for documents in splits.values() for document in documents)
    assert [build_gold_topic_table(documents).topic.nunique() for documents in splits.values()] == [25, 8, 10]
    assert len(build_entity_label_table(splits["train"])) == 4758
    entity_types = {mention.type for document in splits["train"] for mention in document.entities}
    assert entity_types == {"person", "organization", "location", "time", "other"}


def test_gvc_counts(make_downloader):
    splits = read_gvc(make_downloader("gvc"))
    expected = [(358, 5313, 991, 252), (78, 977, 228, 70), (74, 1008, 194, 43)]
    assert [count_labels(documents) for documents in splits.values()] == expected
    triggers = [
        document.text[mention.start : mention.end].lower()
        for documents in splits.values()
        for document in documents
        for mention in document.mentions
    ]
    assert (triggers.count("shooting"), triggers.count("shot")) == (1143, 983)
    type_counts = build_event_type_table(splits["train"]).type.value_counts()
    assert (type_counts.sum(), type_counts["generic"], type_counts.idxmax()) == (5313, 169, "death")


def test_news_counts(make_downloader, monkeypatch):
    downloader = make_downloader("news")
    articles_by_split = read_news_articles(downloader)
    # Preprocessing the train split takes most of a minute, and only its dates are checked.
    train_dates = {article.date for articles in articles_by_split.pop("train").values() for article in articles}
    monkeypatch.setattr("cdecr.io.corpora.news.read_news_articles", lambda _: articles_by_split)
    splits = read_news(downloader)
    assert (len(splits["dev"]), *count_labels(splits["dev"])[1:3]) == (80, 891, 110)
    assert (len(splits["test"]), *count_labels(splits["test"])[1:3]) == (80, 711, 87)
    assert all(document.needs_detection for documents in splits.values() for document in documents)
    held_out = splits["dev"] + splits["test"]
    assert min(abs(document.date - date).days for document in held_out for date in train_dates) > 14


def test_wec_samples_only_train(make_downloader):
    splits = read_wec(make_downloader("wec"))
    assert count_labels(splits["train"])[2] == 300
    assert splits["dev"] == splits["test"] == []


def test_gum_edus_align_with_text(make_downloader):
    downloader = make_downloader("gum")
    splits = read_gum(downloader, ["news"])
    assert {get_genre(document.id) for document in splits["train"]} == {"news"}
    for document in splits["dev"]:
        tree_name = TREE_NAME.format(doc_id=document.id)
        expected_edus, _ = parse_dis(downloader.read_file(tree_name).decode(), Path(tree_name))
        edus = [document.text[start:end] for start, end in document.gold_tree.get_edu_spans(document.text)]
        assert ["".join(edu.split()) for edu in edus] == ["".join(edu.split()) for edu in expected_edus]
        assert not document.mentions


def test_ontogum_counts(make_downloader):
    splits = read_ontogum(make_downloader("gum"))
    assert [len(documents) for documents in splits.values()] == [177, 30, 30]
    assert count_labels(splits["train"])[:2] == (177, 23314)
    assert count_labels(splits["dev"])[:2] == (30, 3817)
    assert all(len(document.speakers) == len(document.sentences) for document in splits["test"])


def test_litbank_folds_test_each_book_once(make_downloader):
    folds = read_litbank(make_downloader("litbank"), FOLDS)
    assert {tuple(map(len, splits.values())) for splits in folds.values()} == {(80, 10, 10)}
    assert count_labels([*splits["test"] for splits in folds.values()])[:2] == (100, 29103)


def test_combined_entities_use_only_selected_genres(make_downloader, tmp_path):
    for name in ("litbank", "gum"):
        make_downloader(name)
    splits = read_combined_entities(MANIFEST_DIRECTORY / "general-entities", tmp_path, ["news", "bio"])
    doc_ids = [document.id for split in ("train", "dev") for document in splits[split]]
    assert {get_genre(doc_id) for doc_id in doc_ids if doc_id.startswith("GUM_")} == {"news", "bio"}
    assert sum(not doc_id.startswith("GUM_") for doc_id in doc_ids) == 90
