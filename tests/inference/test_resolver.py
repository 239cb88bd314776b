"""`Resolver` on events. The fixtures `resolver` and `example_result` use the pretrained model."""

import datetime
import random
from copy import copy, deepcopy
from dataclasses import replace

import pandas as pd
import pytest

import cdecr
from cdecr import Article, Resolver, read_result, save_result
from cdecr.config import EmbeddingsConfig
from cdecr.errors import ConfigError
from cdecr.inference import collection_scorer
from cdecr.models.trigger_detection import OUTSIDE
from tests.helpers import ARTICLES


@pytest.fixture
def shallow_model(small_resolver):
    """The small model for long inputs: few mentions, and transformer layers only in a few cross-encoder sequences."""
    model = small_resolver.model
    encoder = copy(model.encoder)
    encoder.config = encoder.config.model_copy(update={"discourse_layer_range": (0, 0)})
    embeddings = EmbeddingsConfig(trigger_layer_fractions=(0, 0), sentence_layer_fraction=0)
    pair_selection = model.settings.pair_selection.model_copy(
        update={"token_budget_ratio": 0, "min_token_budget": 1000}
    )
    settings = model.settings.model_copy(update={"embeddings": embeddings, "pair_selection": pair_selection})
    trigger_detector = deepcopy(model.trigger_detector).requires_grad_(False)
    trigger_detector.output.bias[OUTSIDE] += 3
    return replace(model, encoder=encoder, settings=settings, trigger_detector=trigger_detector)


def resolve_to_span_sets(resolver, articles):
    """Return each cluster as a set of (document text, start), which does not depend on ids."""
    mentions = resolver.resolve(articles).mentions
    texts = mentions.doc_id.map({article.id: article.text for article in articles})
    spans = pd.Series(list(zip(texts, mentions.start, strict=True)))
    return set(spans.groupby(mentions.cluster_id).agg(frozenset))


def extract_subjects(doc_ids):
    """Return the subject of each example article, which is the second word of its file name."""
    return doc_ids.str.removesuffix(".txt").str.split("-").str[1]


def test_stories_match_subjects_and_share_no_events(example_result):
    documents = example_result.documents
    mentions = example_result.mentions
    assert documents.story_id.groupby(extract_subjects(documents.doc_id)).nunique().max() == 1
    assert documents.story_id.nunique() == len(example_result.stories) == 5
    assert extract_subjects(mentions.doc_id).groupby(mentions.cluster_id).nunique().max() == 1
    assert (example_result.stories.shared_events > 0).tolist() == [True] * 4 + [False]


def test_top_event_has_several_trigger_texts(example_result):
    top_event = example_result.events.iloc[0]
    mentions = example_result.mentions
    assert (top_event.cluster_id, top_event.documents) == ("e1", 4)
    assert mentions.text[mentions.cluster_id == top_event.cluster_id].nunique() >= 3


def test_result_tables_are_consistent(example_result):
    mentions = example_result.mentions
    events = example_result.events
    texts = example_result.documents.set_index("doc_id").text
    assert all(texts[row.doc_id][row.start : row.end] == row.text for row in mentions.itertuples())
    assert not mentions.duplicated(["doc_id", "mention_id"]).any()
    assert mentions.confidence.between(0, 1).all()
    counts = mentions.groupby("cluster_id").doc_id.agg(["nunique", "size"]).loc[events.cluster_id]
    assert counts.to_numpy().tolist() == events[["documents", "mentions"]].to_numpy().tolist()
    assert events.documents.is_monotonic_decreasing


def test_clusters_are_invariant_to_order_ids_and_duplicates(small_resolver):
    articles = ARTICLES[:5]
    shuffled = [Article(id=str(index), text=article.text) for index, article in enumerate(reversed(articles))]
    shuffled.append(Article(id="duplicate", text=articles[2].text))
    random.Random(0).shuffle(shuffled)
    expected = resolve_to_span_sets(small_resolver, articles)
    assert max(map(len, expected)) > 1
    assert resolve_to_span_sets(small_resolver, shuffled) == expected


def test_near_duplicate_with_other_title_date_and_byline_shares_clusters(small_resolver):
    text = ARTICLES[3].text
    byline = "By Ana Reyl\n\n"
    result = small_resolver.resolve(
        [
            {"id": "plain", "text": text, "date": "2031-05-02"},
            {"id": "titled", "text": text, "title": "Flood", "date": "2031-05-01"},
            {"id": "bylined", "text": byline + text},
        ]
    )
    cluster_ids = result.mentions.set_index(["doc_id", "start"]).cluster_id
    assert cluster_ids["plain"].equals(cluster_ids["titled"])
    shifted_cluster_ids = cluster_ids["bylined"].rename(lambda start: start - len(byline))
    aligned = pd.concat([cluster_ids["plain"], shifted_cluster_ids], axis=1, join="inner").to_numpy()
    assert len(aligned) == len(cluster_ids["plain"]) > 5
    assert (aligned[:, 0] == aligned[:, 1]).all()
    assert result.events.first_date[0] == datetime.date(2031, 5, 1)


def test_input_mentions_keep_ids_and_order_among_detected_mentions(resolver):
    text = "🔥 A fire closed the Tolmar mill on Monday."
    input_mentions = [
        {"id": "z", "start": 9, "end": 15},
        {"id": "a", "start": 4, "end": 8},
        {"id": "again", "start": 4, "end": 8},
        {"id": "mill", "start": 27, "end": 31, "kind": "entity"},
    ]
    result = resolver.resolve(
        [
            {"id": "007", "text": text, "mentions": input_mentions, "outlet": "Courier"},
            {"id": "none", "text": text, "mentions": []},
            {"id": "raw", "text": "The Tolmar mill was closed on Monday by a fire."},
        ]
    )
    annotated_mentions = result.mentions[result.mentions.doc_id != "raw"]
    assert annotated_mentions[["doc_id", "mention_id", "text"]].to_numpy().tolist() == [
        ["007", "z", "closed"],
        ["007", "a", "fire"],
        ["007", "again", "fire"],
        ["007", "mill", "mill"],
    ]
    assert result.mentions.groupby("text").cluster_id.nunique().to_dict() == {"closed": 1, "fire": 1, "mill": 1}
    assert result.documents.outlet.tolist() == ["Courier", None, None]


@pytest.mark.parametrize(
    "texts",
    [
        pytest.param([], id="empty"),
        pytest.param([" "], id="only blank"),
        pytest.param(["", "A fire closed the mill."], id="partly blank"),
        pytest.param(["The."], id="no event"),
        pytest.param(["A fire.", "The fire."], id="single EDUs"),
        pytest.param(["🔥", "\u200b"], id="no word"),
        pytest.param(["It burned.\r\n\r\nWe left."] * 1000, id="duplicates"),
        pytest.param(["fire and " * 1500], id="no sentence end"),
    ],
)
def test_edge_case_collections_are_resolved_and_saved(mention_encoder_model, tmp_path, texts):
    result = Resolver(mention_encoder_model, cache=False).resolve(texts)
    save_result(result, tmp_path)
    stored = read_result(tmp_path)
    assert stored.documents.text.tolist() == texts
    assert stored.stories.documents.sum() == len(texts)
    assert stored.mentions.equals(result.mentions)
    assert len(result.notes) == any(not text.strip() for text in texts)


def test_document_of_100_000_words_is_resolved_to_its_end(shallow_model):
    page = "\n\n".join(article.text for article in ARTICLES)
    text = "\n\n".join([page] * (100_000 // len(page.split()) + 1))
    mentions = Resolver(shallow_model, cache=False).resolve([text]).mentions
    assert mentions.end.max() > len(text) - len(page)
    assert all(text[row.start : row.end] == row.text for row in mentions.itertuples())


def test_duplicates_are_split_into_sentences_once(small_resolver, monkeypatch):
    split_texts = []
    split_sentences = collection_scorer.split_sentences

    def record_text(text):
        split_texts.append(text)
        return split_sentences(text)

    monkeypatch.setattr(collection_scorer, "split_sentences", record_text)
    small_resolver.resolve(["A fire closed the mill."] * 3)
    assert split_texts == ["A fire closed the mill."]


def test_notes_belong_to_one_call(small_resolver):
    assert small_resolver.resolve([{"id": "100%s", "text": " "}]).notes == [
        "1 document(s) have no text, and so no events: '100%s'."
    ]
    assert small_resolver.resolve([]).notes == []


def test_full_preset_scores_more_pairs_than_fast(small_resolver, tmp_path):
    fast_result = Resolver(small_resolver.model, "fast", cache=tmp_path).resolve(ARTICLES)
    full_result = Resolver(small_resolver.model, "full", cache=tmp_path).resolve(ARTICLES)
    assert 0 < len(fast_result.steps["cross_encoder_scores"]) < len(full_result.steps["cross_encoder_scores"])
    assert fast_result.events.documents.max() >= 3


def test_unknown_preset_is_rejected(small_resolver):
    with pytest.raises(ConfigError, match="Choose one of fast, default, full"):
        Resolver(small_resolver.model, "quick")


def test_package_exports_resolve():
    assert [getattr(cdecr, name).__name__ for name in cdecr.__all__] == cdecr.__all__
