import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdecr.algorithms.arrays import compute_offsets
from cdecr.data.collection import Collection
from cdecr.data.labels import build_annotated_span_table
from cdecr.errors import InputError
from cdecr.models.trigger_detection import decode_tags, train_trigger_detector
from cdecr.nn.hidden_states import compute_hidden_states
from cdecr.nn.tokenization import TokenizedCollection
from tests.helpers import make_config, make_document

ANNOTATED_DOCUMENT = make_document("🔥 The ferry [ran aground] at dusk. Zoë [overreacted], and crews [came].")
UNANNOTATED_DOCUMENT = make_document(ANNOTATED_DOCUMENT.text, "unannotated", annotated_spans=())
DOCUMENTS = [ANNOTATED_DOCUMENT, UNANNOTATED_DOCUMENT]


@pytest.fixture(scope="module")
def encoded_part(make_tiny_encoder):
    encoder = make_tiny_encoder()
    collection = Collection.from_documents(DOCUMENTS)
    tokens = TokenizedCollection.from_collection(collection, encoder)
    [hidden_states] = compute_hidden_states(encoder, tokens, collection.sentences.doc_index.to_numpy(), [(0, 1)])
    return tokens, hidden_states


@given(st.lists(st.text("012", min_size=1), min_size=1))
def test_decode_tags_matches_regular_expression(sentences):
    sentence_offsets = compute_offsets([len(sentence) for sentence in sentences])
    starts, ends = decode_tags(np.array([int(tag) for tag in "".join(sentences)]), sentence_offsets)
    expected = [
        (offset + match.start(), offset + match.end())
        for offset, sentence in zip(sentence_offsets, sentences, strict=False)
        for match in re.finditer("[12]2*", sentence)
    ]
    assert list(zip(starts, ends, strict=True)) == expected


def test_detector_learns_whole_words_from_annotated_spans_only(encoded_part):
    tokens, hidden_states = encoded_part
    config = make_config("trigger_detector", epochs=150, dropout=0, hidden_size=32, learning_rate=0.01)
    detector = train_trigger_detector([encoded_part], build_annotated_span_table(DOCUMENTS), config)
    mentions = tokens.collection.with_detected_mentions(detector.detect_triggers(tokens, hidden_states)).mentions
    assert mentions.text.tolist() == ["ran aground", "overreacted", "came"] * 2
    assert mentions.mention_id.tolist() == ["m1", "m2", "m3"] * 2


def test_training_without_annotated_spans_raises(encoded_part):
    annotated_spans = build_annotated_span_table([UNANNOTATED_DOCUMENT])
    with pytest.raises(InputError, match="every event is annotated"):
        train_trigger_detector([encoded_part], annotated_spans, make_config("trigger_detector"))
