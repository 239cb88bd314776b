"""The event pipeline with an approximate index, with a cache, and on a Dask cluster."""

import os
import signal
import socket
from dataclasses import replace

import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

from cdecr import Article, Resolver, save_result
from cdecr.algorithms import dense_knn
from cdecr.cli.main import main
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.errors import DaskError
from cdecr.inference.event_pipeline import EventPipeline
from cdecr.inference.presets import PRESETS
from cdecr.models import embedding
from cdecr.nn.encoder import TransformerEncoder
from cdecr.runtime import dask_executor
from cdecr.runtime.cache import Cache
from tests.helpers import ARTICLES, LOOPBACK, make_document, to_partition

SAMPLE_ARTICLES = ARTICLES[:6]
NEW_ARTICLE = Article(
    id="new", text="Thieves stole two paintings from the Orlo museum on Friday night, its director said."
)


@pytest.fixture(scope="module")
def uncached_result(mention_encoder_model):
    result = Resolver(mention_encoder_model, cache=False).resolve(SAMPLE_ARTICLES)
    assert len(result.steps["cross_encoder_scores"]) > 0
    assert result.events.documents.max() > 1
    return result


@pytest.fixture
def encoder_calls(monkeypatch):
    """The number of sequences in each call of an encoder in this process."""
    sequence_counts = []
    call_encoder = TransformerEncoder.__call__

    def record_call(encoder, sequences, *args, **kwargs):
        sequence_counts.append(len(sequences))
        return call_encoder(encoder, sequences, *args, **kwargs)

    monkeypatch.setattr(TransformerEncoder, "__call__", record_call)
    return sequence_counts


@pytest.fixture
def embedded_texts(monkeypatch):
    """The texts of the documents that are embedded, in tasks of about two documents."""
    texts = []
    embed_part = embedding.embed_part

    def record_part(embedder, item):
        texts.extend(item[0].documents.text)
        return embed_part(embedder, item)

    monkeypatch.setattr(embedding, "embed_part", record_part)
    monkeypatch.setattr(embedding, "PART_CHARACTERS", 1000)
    return texts


def assert_same_clusters(result, expected):
    assert to_partition(result.mentions.cluster_id) == to_partition(expected.mentions.cluster_id)
    assert result.mentions.confidence.tolist() == pytest.approx(expected.mentions.confidence.tolist(), abs=0.02)


def test_intermediate_tables_are_consistent(example_result):
    tables = example_result.steps
    sentences = tables["sentences"]
    for spans in (tables["mentions"], tables["edus"]):
        enclosing = sentences.loc[spans.sentence_index].reset_index()
        assert (enclosing.doc_index == spans.doc_index).all()
        assert ((enclosing.start <= spans.start) & (spans.end <= enclosing.end)).all()

    topics = tables["subtopics"].topic.to_numpy()
    bridges = tables["bridges"].explode("bridge").dropna()
    assert len(bridges) >= 2
    assert (topics[sentences.doc_index[bridges.bridge]] == topics[bridges.first_doc_index]).all()

    coarse_scores = tables["coarse_scores"]
    cross_encoder_scores = tables["cross_encoder_scores"]
    assert (coarse_scores.first_mention_index < coarse_scores.second_mention_index).all()
    assert len(cross_encoder_scores.merge(coarse_scores, on=schemas.PAIR_COLUMNS)) == len(cross_encoder_scores)
    assert cross_encoder_scores.merge(tables["conflicts"]).empty


def test_intermediate_tables_explain_top_event(example_result, tmp_path):
    save_result(example_result, tmp_path)
    mentions = example_result.mentions.query("cluster_id == 'e1'").drop_duplicates("doc_id")[:2]
    mention_names = mentions.doc_id + ":" + mentions.mention_id
    explanation = CliRunner().invoke(main, ["explain", str(tmp_path), *mention_names]).output
    for expected_text in ("One event.", "Bridge from", *(f"[{text}]" for text in mentions.text)):
        assert expected_text in explanation


def test_approximate_index_finds_same_top_events(mention_encoder_model, uncached_result, monkeypatch):
    monkeypatch.setattr(dense_knn, "MAX_EXACT_PRODUCTS", 0)
    result = Resolver(mention_encoder_model, cache=False).resolve(SAMPLE_ARTICLES)
    assert result.events.documents[:5].tolist() == uncached_result.events.documents[:5].tolist()


def test_score_mention_pair_ignores_argument_order(mention_encoder_model):
    documents = [make_document("A [fire] closed the mill.", "a"), make_document("The mill [burned] down.", "b")]
    collection = Collection.from_documents(documents)
    pipeline = EventPipeline(mention_encoder_model, PRESETS["full"])
    tables = pipeline.score_mention_pair(collection, 1, 0)
    assert len(tables["trees"]) == len(tables["cross_encoder_scores"]) == 1
    assert tables["cross_encoder_scores"].equals(pipeline.score_mention_pair(collection, 0, 1)["cross_encoder_scores"])


def test_cache_embeds_only_new_article(mention_encoder_model, uncached_result, tmp_path, encoder_calls, embedded_texts):
    resolver = Resolver(mention_encoder_model, cache=tmp_path)
    assert_same_clusters(resolver.resolve(SAMPLE_ARTICLES), uncached_result)

    encoder_calls.clear()
    renamed_articles = [article.model_copy(update={"id": f"x{article.id}"}) for article in SAMPLE_ARTICLES]
    assert_same_clusters(resolver.resolve(renamed_articles), uncached_result)
    assert encoder_calls == []

    embedded_texts.clear()
    extended_articles = [*SAMPLE_ARTICLES, NEW_ARTICLE]
    extended_result = resolver.resolve(extended_articles)
    assert embedded_texts == [NEW_ARTICLE.text]
    assert_same_clusters(extended_result, Resolver(mention_encoder_model, cache=False).resolve(extended_articles))


def test_resolve_resumes_from_cache_after_interrupt(
    mention_encoder_model, uncached_result, tmp_path, monkeypatch, embedded_texts
):
    resolver = Resolver(mention_encoder_model, cache=tmp_path)
    written_keys = []
    write_entry = Cache._write_entry

    def write_and_interrupt(cache, key, entry):
        write_entry(cache, key, entry)
        if "edu_spans" in entry:
            written_keys.append(key)
            if len(written_keys) == 3:
                raise KeyboardInterrupt

    monkeypatch.setattr(Cache, "_write_entry", write_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        resolver.resolve(SAMPLE_ARTICLES)
    embedded_texts.clear()
    assert_same_clusters(resolver.resolve(SAMPLE_ARTICLES), uncached_result)
    assert len(embedded_texts) == len(SAMPLE_ARTICLES) - 3


def test_changed_input_or_model_misses_cache(mention_encoder_model, tmp_path, encoder_calls):
    record = {"text": NEW_ARTICLE.text, "mentions": [{"id": "m", "start": 8, "end": 13}]}
    settings = mention_encoder_model.settings
    changed_settings = settings.model_copy(update={"encoder": settings.encoder.model_copy(update={"window_tokens": 8})})
    Resolver(mention_encoder_model, cache=tmp_path).resolve([record])
    for model, changed_record in [
        (mention_encoder_model, record | {"text": NEW_ARTICLE.text.replace("two", "six")}),
        (mention_encoder_model, record | {"mentions": [{"id": "m", "start": 8, "end": 17}]}),
        (mention_encoder_model, record | {"mentions": None}),
        (replace(mention_encoder_model, settings=changed_settings), record),
        (replace(mention_encoder_model, checksums=mention_encoder_model.checksums | {"encoder": "another"}), record),
    ]:
        encoder_calls.clear()
        Resolver(model, cache=tmp_path).resolve([changed_record])
        assert encoder_calls


def test_dask_result_is_unchanged_by_killed_worker(
    mention_encoder_model, uncached_result, tmp_path, monkeypatch, encoder_calls
):
    monkeypatch.setattr(embedding, "PART_CHARACTERS", 1000)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **LOOPBACK) as cluster,
        Client(cluster) as client,
    ):
        pids_to_kill = list(client.run(os.getpid).values())[:1]
        write_entry = Cache._write_entry

        def write_and_kill_worker(cache, key, entry):
            if "edu_spans" in entry and pids_to_kill:
                os.kill(pids_to_kill.pop(), signal.SIGKILL)
            write_entry(cache, key, entry)

        monkeypatch.setattr(Cache, "_write_entry", write_and_kill_worker)
        result = Resolver(mention_encoder_model, cache=tmp_path, scheduler=cluster.scheduler_address).resolve(
            SAMPLE_ARTICLES
        )
    assert not pids_to_kill
    assert_same_clusters(result, uncached_result)
    assert encoder_calls == []


def test_error_names_unreachable_scheduler(mention_encoder_model, monkeypatch):
    monkeypatch.setattr(dask_executor, "CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as unlistened_socket:
        unlistened_socket.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*unlistened_socket.getsockname())
        with pytest.raises(DaskError, match=f"Dask scheduler .*{address}"):
            Resolver(mention_encoder_model, scheduler=address).resolve([NEW_ARTICLE])


@pytest.mark.parametrize("texts", [["The.", "An."], ["A fire.", "The.", "Prices rose."]], ids=["no event", "no pair"])
def test_collection_without_links_is_saved(resolver, tmp_path, texts):
    result = resolver.resolve(texts)
    save_result(result, tmp_path)
    assert len(result.stories) == len(texts)
    assert result.mentions.cluster_id.is_unique
