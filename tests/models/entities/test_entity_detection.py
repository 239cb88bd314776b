"""The detector, the ranker and the linker of an event model, trained on a tiny encoder and run by the embedder."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.labels import build_annotated_span_table, build_label_table
from cdecr.errors import InputError
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.models.embedder import DISCOURSE, Embedder, EncodedPart
from cdecr.models.embedding import embed_collection
from cdecr.models.entities.chains import resolve_chains
from cdecr.models.entities.detection import train_entity_detector
from cdecr.models.entities.linking.scorer import EntityLinker, build_entity_tables, train_entity_linker
from cdecr.models.entities.mention_spans import locate_mentions, reduce_to_heads
from cdecr.models.entities.ranker.model import MentionRanker
from cdecr.models.subtopics import DocumentTfidf
from cdecr.runtime.cache import Cache
from tests.helpers import make_config, make_document

DOCUMENTS = [
    make_document("[Tobin Rusk|rusk] met [Mara Rusk|mara] [in Orlin|orlin]. Then [he|rusk] left.", "a"),
    make_document("Crews saw [Tobin Rusk|rusk] [in Orlin|orlin].", "b"),
]
LABELS = build_label_table(DOCUMENTS)
COLLECTION = Collection.from_documents(replace(document, mentions=()) for document in DOCUMENTS)
GOLD = locate_mentions(COLLECTION, LABELS.assign(type=np.where(LABELS.cluster_id == "orlin", "location", "person")))


@pytest.fixture(scope="module")
def encoded(make_tiny_encoder):
    encoder = make_tiny_encoder()
    part = EncodedPart.from_collection(COLLECTION, encoder, make_config("embeddings"), None, None, True)
    return encoder, part.tokens, part.compute_token_states(DISCOURSE)


@pytest.fixture(scope="module")
def embedder(encoded):
    """An embedder whose detector has memorized `GOLD`, and whose ranker links all mentions that it may."""
    encoder, tokens, states = encoded
    config = make_config("entity_detector", epochs=100, dropout=0, hidden_size=32, learning_rate=0.01)
    detector = train_entity_detector(tokens, states, GOLD, build_annotated_span_table(DOCUMENTS), config)
    ranker = MentionRanker(16, 0, make_config("entity_ranker", projection_size=8, hidden_size=8).model_dump()).eval()
    torch.nn.init.constant_(ranker.members[0].output[-1].bias, 20)
    segmenter = Segmenter(16, 8, 0).eval()
    return Embedder(encoder, segmenter, make_config("embeddings"), entity_detector=detector, entity_ranker=ranker)


def list_mentions(embedded, doc_id):
    mentions = embedded.entity_embeddings.frame
    return mentions[mentions.doc_id == doc_id][["mention_id", "text", "type"]].to_numpy().tolist()


def test_detected_mentions_have_types_and_no_prepositions(embedder):
    embedded = embed_collection(COLLECTION, embedder)
    assert list_mentions(embedded, "b") == [["n1", "Tobin Rusk", "person"], ["n2", "Orlin", "location"]]
    assert embedded.entity_embeddings.vectors.shape == (6, 32)


def test_input_entities_replace_detection_and_cache_entry(embedder, tmp_path):
    cache = Cache.from_directory(tmp_path)
    detected = embed_collection(COLLECTION, embedder, cache=cache)
    rows = [("b", "place", 21, 29, "x"), ("b", "crews", 0, 5, "y"), ("absent", "m", 0, 1, "x")]
    embedded = embed_collection(COLLECTION, embedder, cache=cache, input_entities=schemas.LABELS.build_frame(rows))
    mentions = embedded.entity_embeddings.frame.query("doc_id == 'b'")
    assert mentions[["mention_id", "text", "chain_index"]].to_numpy().tolist() == [
        ["crews", "Crews", 0],
        ["place", "in Orlin", 1],
    ]
    assert list_mentions(embedded, "a") == list_mentions(detected, "a")


def test_embedder_without_detector_has_no_entities(embedder):
    embedded = embed_collection(COLLECTION, replace(embedder, entity_detector=None), input_entities=LABELS)
    assert embedded.entity_embeddings.frame.empty
    assert embedded.event_arguments.empty


def test_argument_indices_refer_to_the_collection(embedder):
    collection = Collection.from_documents(DOCUMENTS)  # every entity mention is also an event mention

    class LastEntityScorer:
        predict_arguments = staticmethod(
            lambda tokens, states, events, entities: schemas.EVENT_ARGUMENTS.build_frame(
                (index, entities.index[entities.doc_index == doc_index][-1], "patient", 0.5)
                for index, doc_index in enumerate(events.doc_index)
            )
        )

    embedded = embed_collection(collection, replace(embedder, argument_scorer=LastEntityScorer()))
    arguments = embedded.event_arguments
    texts = embedded.entity_embeddings.frame.text[arguments.entity_mention_index]
    assert arguments.mention_index.tolist() == list(range(6))
    assert texts.tolist() == collection.mentions.doc_id.map({"a": "he", "b": "Orlin"}).tolist()
    assert set(arguments.role) == {"patient"}


def test_persons_with_different_names_get_different_chains(encoded, embedder):
    _, tokens, states = encoded
    persons = GOLD[(GOLD.doc_id == "a") & (GOLD.type == "person")].reset_index(drop=True).assign(type=0)
    tobin, mara, pronoun = resolve_chains(tokens, states, persons, embedder.entity_ranker)
    assert (tobin, mara) == (0, 1)
    assert pronoun in (tobin, mara)


def test_linker_learns_pairs_within_a_topic(embedder, tmp_path):
    embeddings = embed_collection(COLLECTION, embedder, input_entities=LABELS).entity_embeddings.to_frame()
    document_tfidf = DocumentTfidf.from_collection(COLLECTION)
    one_topic = schemas.SUBTOPICS.build_frame([(0, 0, 0), (1, 0, 0)])
    gold_clusters = pd.factorize(GOLD.cluster_id)[0]
    config = make_config("entity_linker", epochs=60, learning_rate=0.01)
    train_entity_linker(embeddings, COLLECTION, document_tfidf, one_topic, gold_clusters, config).save(tmp_path / "w")
    linker = EntityLinker.load(tmp_path / "w")

    scores = build_entity_tables(embeddings, COLLECTION, document_tfidf, one_topic, linker)["entity_scores"]
    pairs = scores[scores.logit > 0].iloc[:, :2].to_numpy()
    assert sorted(GOLD.cluster_id.to_numpy()[pairs].tolist()) == [["orlin", "orlin"], ["rusk", "rusk"]]
    two_topics = one_topic.assign(topic=[0, 1])
    assert build_entity_tables(embeddings, COLLECTION, document_tfidf, two_topics, linker)["entity_scores"].empty
    with pytest.raises(InputError, match="needs related training documents"):
        train_entity_linker(embeddings, COLLECTION, document_tfidf, two_topics, gold_clusters, config)


def test_training_without_annotated_spans_raises(encoded):
    _, tokens, states = encoded
    with pytest.raises(InputError, match="every entity is annotated"):
        train_entity_detector(
            tokens, states, GOLD, schemas.ANNOTATED_SPANS.build_frame(), make_config("entity_detector")
        )


def test_heads_ignore_prepositions_and_modifiers():
    mentions = pd.DataFrame({"text": ["in the old port of Kesh", "port"], "start": [0, 11]})
    assert reduce_to_heads(mentions).start.tolist() == [11, 11]
