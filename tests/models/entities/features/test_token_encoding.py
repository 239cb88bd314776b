import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from cdecr.data.collection import Collection
from cdecr.errors import ConfigError
from cdecr.models.entities.features.token_encoding import NEIGHBOR_COUNT, encode_tokens, make_overlapping_windows
from cdecr.nn.tokenization import TokenizedCollection
from tests.helpers import make_config, make_document

MARKED_TEXT = "[Ann Roe] sold [the old mill]. [She] never liked [it]. "


@given(st.integers(0, 100), st.integers(1, 3000), st.integers(30, 510))
def test_output_ranges_partition_tokens(start_token, token_count, max_tokens):
    token_indices = range(start_token, start_token + token_count)
    windows = make_overlapping_windows(token_indices.start, token_indices.stop, max_tokens)
    assert [index for window in windows for index in window.output_range] == list(token_indices)
    for input_range, output_range in windows:
        assert len(input_range) <= max_tokens
        assert set(output_range) <= set(input_range) <= set(token_indices)
        assert output_range.start == start_token or output_range.start - input_range.start >= max_tokens // 6


def test_embeddings_and_attention_match_model_outputs(make_tiny_encoder):
    encoder = make_tiny_encoder()
    collection = Collection.from_documents([make_document(MARKED_TEXT)])
    config = make_config("token_embeddings", layer_range=(0.5, 0.5), attention_layer_range=(0.5, 1))
    token_embeddings, mention_attention = encode_tokens(collection, encoder, config)
    tokens = TokenizedCollection.from_collection(collection, encoder)
    expected_embeddings = encoder([tokens.ids], 2)[2].cpu().numpy()
    assert np.stack(token_embeddings.embedding) == pytest.approx(expected_embeddings, abs=0.01)

    reference_model = transformers.AutoModel.from_pretrained(encoder.config.name, attn_implementation="eager")
    input_ids = torch.tensor([[0, *tokens.ids, 2]])
    weights = torch.cat(reference_model(input_ids, output_attentions=True).attentions[2:], 1)[0].detach()
    spans = [
        slice(start + 1, end + 1) for start, end in zip(*tokens.find_token_spans(collection.mentions), strict=True)
    ]
    attention = np.stack(mention_attention.attention).reshape(len(spans), NEIGHBOR_COUNT, -1)
    for anaphor in range(len(spans)):
        assert not attention[anaphor, anaphor:].any()
        for antecedent in range(anaphor):
            to_antecedent = weights[:, spans[anaphor], spans[antecedent]].sum(2).mean(1)
            to_anaphor = weights[:, spans[antecedent], spans[anaphor]].sum(2).mean(1)
            expected = (100 * torch.cat([to_antecedent, to_anaphor])).log1p().numpy()
            assert attention[anaphor, anaphor - antecedent - 1] == pytest.approx(expected, abs=0.01)


def test_attention_is_independent_of_other_documents(make_tiny_encoder):
    encoder = make_tiny_encoder()
    config = make_config("token_embeddings", window_tokens=64)

    def compute_attention(collection):
        _, mention_attention = encode_tokens(collection, encoder, config)
        return np.stack(mention_attention.attention[collection.mentions.doc_id == "target"])

    document = make_document(MARKED_TEXT * 9, "target")
    other_documents = [make_document(MARKED_TEXT, "short"), make_document("No mention.", "none")]
    expected = compute_attention(Collection.from_documents([document]))
    assert np.array_equal(compute_attention(Collection.from_documents([document, *other_documents])), expected)
    assert expected[1:, 0].all()


def test_encode_tokens_rejects_local_attention(make_tiny_encoder):
    collection = Collection.from_documents([make_document(MARKED_TEXT)])
    with pytest.raises(ConfigError, match=r"Change token_embeddings\.encoder"):
        encode_tokens(collection, make_tiny_encoder("longformer"), make_config("token_embeddings"))
