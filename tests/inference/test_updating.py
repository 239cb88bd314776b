import shutil

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cdecr import Article, CdecrError, Resolver, read_result, save_result
from cdecr.inference.assembly import assemble_result
from cdecr.inference.incremental import context
from cdecr.inference.incremental.restoration import restore_scored_collection
from cdecr.inference.updating import select_corrections, update_result
from cdecr.models import embedding
from tests.helpers import ARTICLES, ROOT, make_document, to_partition

SAMPLE_ARTICLES = [article.model_copy(update={"text": article.text[:330]}) for article in ARTICLES[:7]]
MARKED_TEXTS = {
    "a": "A [fire] [closed] the Tolmar mill.",
    "b": "The Tolmar mill was [shut] after a [fire].",
    "c": "A [blaze] [closed] the mill in Tolmar.",
    "d": "Thieves [stole] two paintings from the Orlo museum.",
}


def make_marked_article(doc_id):
    document = make_document(MARKED_TEXTS[doc_id], doc_id)
    mentions = [{"id": mention.id, "start": mention.start, "end": mention.end} for mention in document.mentions]
    return Article(id=doc_id, text=document.text, mentions=mentions)


def make_corrections(*rows):
    return pd.DataFrame(rows, columns=["action", "doc_id", "text", "other_doc_id", "other_text", "value"])


def get_event_ids(result):
    mentions = result.event_mentions
    return dict(zip(zip(mentions.doc_id, mentions.text, strict=True), mentions.cluster_id, strict=True))


@pytest.fixture(scope="module")
def cached_resolver(mention_encoder_model, tmp_path_factory):
    return Resolver(mention_encoder_model, cache=tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def first_result(cached_resolver):
    return cached_resolver.resolve(SAMPLE_ARTICLES[:5])


@pytest.fixture
def directory(first_result, tmp_path):
    save_result(first_result, tmp_path / "result")
    return tmp_path / "result"


def test_add_appends_articles_and_keeps_ids(cached_resolver, first_result, directory):
    result = cached_resolver.add(directory, SAMPLE_ARTICLES[5:])
    expected = cached_resolver.resolve(SAMPLE_ARTICLES)
    span_columns = ["doc_id", "mention_id", "start", "end", "text"]
    assert result.mentions[span_columns].equals(expected.mentions[span_columns])
    assert read_result(directory).mentions.equals(result.mentions)
    old_mentions = result.mentions[: len(first_result.mentions)]
    assert (old_mentions.cluster_id == first_result.mentions.cluster_id).mean() > 0.8
    assert "new" in set(result.changes.change)


def test_add_stores_each_new_pair_once(cached_resolver, first_result, directory):
    steps = cached_resolver.add(directory, SAMPLE_ARTICLES[5:]).steps
    pairs = steps["coarse_scores"][["first_mention_index", "second_mention_index"]]
    new_pairs = pairs[len(first_result.steps["coarse_scores"]) :]
    assert len(new_pairs) > 0
    assert (new_pairs.second_mention_index >= len(first_result.steps["mentions"])).all()
    assert (pairs.first_mention_index < pairs.second_mention_index).all()
    assert not pairs.duplicated().any()
    assert len(steps["mention_embeddings"]) == len(steps["mentions"])
    assert steps["subtopics"].doc_index.tolist() == list(range(7))


@pytest.mark.parametrize(("use_cache", "expected_count"), [(True, 1), (False, 3)])
def test_add_encodes_new_article_and_uncached_context(
    cached_resolver, directory, monkeypatch, use_cache, expected_count
):
    texts = []
    embed_part = embedding.embed_part

    def record_part(embedder, item):
        texts.extend(item[0].documents.text)
        return embed_part(embedder, item)

    monkeypatch.setattr(embedding, "embed_part", record_part)
    monkeypatch.setattr(context, "MIN_CONTEXT_DOCUMENTS", 2)
    monkeypatch.setattr(context, "CONTEXT_DOCUMENTS_PER_ARTICLE", 1)
    resolver = cached_resolver if use_cache else Resolver(cached_resolver.model, cache=False)
    resolver.add(directory, ["Thieves stole a bell from the Orlo museum on Friday night."])
    assert len(texts) == expected_count


def test_add_links_duplicate_with_earlier_date(cached_resolver, directory):
    original = SAMPLE_ARTICLES[0]
    mentions = cached_resolver.add(directory, [{"id": "copy", "text": original.text, "date": "1999-01-01"}]).mentions
    copied_ids = mentions.cluster_id[mentions.doc_id == "copy"].tolist()
    assert copied_ids == mentions.cluster_id[mentions.doc_id == original.id].tolist() != []


def test_add_names_stored_article_and_changes_nothing(cached_resolver, first_result, directory):
    result = cached_resolver.add(directory, SAMPLE_ARTICLES[:1])
    assert result.mentions.equals(first_result.mentions)
    assert result.events.equals(first_result.events)
    assert "already in the result" in result.notes[0]


def test_add_refuses_stored_id_with_other_text(cached_resolver, first_result, directory):
    with pytest.raises(CdecrError, match="with another text"):
        cached_resolver.add(directory, [{"id": SAMPLE_ARTICLES[0].id, "text": "A fire closed the mill."}])
    assert read_result(directory).mentions.equals(first_result.mentions)


def test_add_renumbers_generated_ids_and_keeps_columns(cached_resolver, tmp_path):
    save_result(cached_resolver.resolve([{"text": "A fire closed the mill.", "page": 7}]), tmp_path)
    documents = cached_resolver.add(tmp_path, [{"text": "Thieves stole a bell.", "desk": "crime"}]).documents
    assert documents.doc_id.tolist() == ["1", "2"]
    assert repr(documents.page[0]) == "7"
    assert documents.desk[1] == "crime"


def test_add_extends_result_without_mentions(cached_resolver, tmp_path):
    save_result(cached_resolver.resolve([{"id": "blank", "text": " "}]), tmp_path)
    assert len(cached_resolver.add(tmp_path, SAMPLE_ARTICLES[:1]).mentions) > 0


def test_add_extends_released_result(small_resolver, tmp_path):
    shutil.copytree(ROOT / "tests" / "released" / "0.5.0" / "result", tmp_path / "result")
    previous = read_result(tmp_path / "result")
    result = small_resolver.add(tmp_path / "result", [make_marked_article("d")])
    assert result.documents.doc_id.tolist() == [*previous.documents.doc_id, "d"]
    kept_mentions = previous.mentions.merge(result.mentions, on=["doc_id", "start", "end", "kind", "cluster_id"])
    assert len(kept_mentions) > 0.8 * len(previous.mentions)
    assert any("resolved again" in note for note in result.notes)


def test_restoration_inverts_normalization(cached_resolver):
    text = "A  fi\xadre <b>closed</b> the caf&eacute;.\nIt re-\nopened today.\n\nSubscribe to our newsletter now."
    articles = [Article(id="raw", text=text), make_marked_article("a")]
    expected = cached_resolver._score_articles(articles)
    restored = restore_scored_collection(assemble_result(expected, select_corrections(None, None, None)))
    for name in ("documents", "sentences", "mentions", "edus"):
        columns = expected.scores.tables[name].columns.drop("embedding", errors="ignore")
        pd.testing.assert_frame_equal(restored.scores.tables[name][columns], expected.scores.tables[name][columns])
    assert [article.mentions is None for article in restored.articles] == [True, False]


def test_stored_threshold_equals_fresh_run(cached_resolver, first_result, directory):
    result = cached_resolver.add(directory, threshold=0.9)
    expected = cached_resolver.resolve(SAMPLE_ARTICLES[:5], threshold=0.9)
    assert to_partition(result.mentions.cluster_id) == to_partition(expected.mentions.cluster_id)
    assert len(result.events) > len(first_result.events)
    assert cached_resolver.add(directory, SAMPLE_ARTICLES[5:6]).steps["clustering_params"].threshold[0] == 0.9


@pytest.mark.parametrize("threshold", [0, 1, float("nan")])
def test_threshold_must_be_probability(cached_resolver, threshold):
    with pytest.raises(CdecrError, match="expected 0 < threshold < 1"):
        cached_resolver.resolve(["A fire."], threshold=threshold)


def test_correction_inserts_undetected_mention(cached_resolver, tmp_path):
    save_result(cached_resolver.resolve([{"id": "a", "text": "A  fire closed the old mill."}]), tmp_path)
    corrections = make_corrections(("same", "a", "old", "a", "fire", None))
    event_ids = get_event_ids(cached_resolver.add(tmp_path, corrections=corrections))
    assert event_ids["a", "old"] == event_ids["a", "fire"]
    assert ("a", "old") not in get_event_ids(cached_resolver.add(tmp_path, corrections=make_corrections()))


def test_deleted_correction_is_undone(cached_resolver, tmp_path):
    original = cached_resolver.resolve([make_marked_article("a"), make_marked_article("d")])
    save_result(original, tmp_path)
    corrections = make_corrections(("ignore", "a", "fire", *[None] * 3), ("label", "d", "stole", None, None, "Theft"))
    corrected = cached_resolver.add(tmp_path, corrections=corrections)
    assert ("a", "fire") not in get_event_ids(corrected)
    assert "Theft" in set(corrected.events.label)
    restored = cached_resolver.add(tmp_path, corrections=make_corrections())
    assert get_event_ids(restored).keys() == get_event_ids(original).keys()
    assert set(restored.events.label) == set(original.events.label)


CORRECTION_ROWS = [
    ("same", "a", "closed", "d", "stole", None),
    ("different", "a", "fire", "b", "fire", None),
    ("ignore", "c", "blaze", None, None, None),
]


@settings(max_examples=4, deadline=None, derandomize=True, phases=[Phase.generate])
@given(st.permutations([*"bcd", *CORRECTION_ROWS]))
def test_corrections_hold_in_any_order_of_updates(cached_resolver, updates):
    result = cached_resolver.resolve([make_marked_article("a")])
    rows = []
    retired_ids = set()
    for update in updates:
        articles = [make_marked_article(update)] if update in MARKED_TEXTS else []
        rows += [] if articles else [update]
        corrections = select_corrections(None if articles else make_corrections(*rows), result, None)
        previous_ids = set(result.events.cluster_id)
        result, _ = update_result(result, articles, cached_resolver.score_additions, corrections, None)
        assert retired_ids.isdisjoint(result.events.cluster_id)
        retired_ids |= previous_ids - set(result.events.cluster_id)

    event_ids = get_event_ids(result)
    assert event_ids["a", "closed"] == event_ids["d", "stole"]
    assert event_ids["a", "fire"] != event_ids["b", "fire"]
    assert ("c", "blaze") not in event_ids
    assert set(result.applied_corrections.status) == {"applied"}
