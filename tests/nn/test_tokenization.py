import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cdecr.algorithms.arrays import compute_offsets
from cdecr.data.collection import Collection
from cdecr.nn import tokenization
from cdecr.nn.tokenization import TokenizedCollection
from tests.helpers import make_document


@given(st.lists(st.tuples(st.integers(1, 40), st.booleans()), min_size=1), st.integers(4, 30))
def test_pack_windows_covers_every_token_once(sentences, max_tokens):
    sentence_lengths = [length for length, _ in sentences]
    group_ids = np.cumsum([starts_group for _, starts_group in sentences])
    sentence_offsets = compute_offsets(sentence_lengths)
    sentence_indices = np.arange(len(sentences))
    tokens = TokenizedCollection(None, None, None, None, sentence_offsets)

    windows = tokens.pack_windows(sentence_indices, group_ids, max_tokens)

    assert np.concatenate(windows).tolist() == list(range(sum(sentence_lengths)))
    token_sentences = np.repeat(sentence_indices, sentence_lengths)
    for window in windows:
        assert len(window) <= max_tokens
        assert len(set(group_ids[token_sentences[window]])) == 1
        assert window[0] in sentence_offsets or sentence_lengths[token_sentences[window[0]]] > max_tokens


def test_token_spans_decode_to_mention_texts(make_tiny_encoder, monkeypatch):
    monkeypatch.setattr(tokenization, "BATCH_SENTENCES", 2)
    encoder = make_tiny_encoder()
    documents = [make_document("🔥 </s> [Fire] spread.\n\nIt [died down]."), make_document("Zoë [fled]", "b")]
    collection = Collection.from_documents(documents)
    tokens = TokenizedCollection.from_collection(collection, encoder)
    token_spans = zip(*tokens.find_token_spans(collection.mentions), strict=True)
    decoded_texts = [encoder.tokenizer.decode(tokens.ids[start:end]).strip() for start, end in token_spans]
    assert decoded_texts == collection.mentions.text.tolist()
    assert encoder.separator_id not in tokens.ids
