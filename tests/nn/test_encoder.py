import numpy as np
import pytest
import torch
import transformers

LONG_SEQUENCE = np.arange(10, 31)
SHORT_SEQUENCE = np.arange(40, 45)


def load_reference_model(encoder, **options):
    model = transformers.AutoModel.from_pretrained(encoder.config.name, dtype=encoder.model.dtype, **options)
    return model.to(encoder.device).requires_grad_(False)


def test_batched_partial_forward_matches_transformers(any_encoder):
    sequences = [LONG_SEQUENCE, SHORT_SEQUENCE]
    ids = torch.tensor([[0, *SHORT_SEQUENCE, 2]], device=any_encoder.device)
    expected = load_reference_model(any_encoder)(ids, output_hidden_states=True).hidden_states[2][0, 1:-1]
    layer_states = any_encoder(sequences, 2)
    assert len(layer_states) == 3
    torch.testing.assert_close(layer_states[2][len(LONG_SEQUENCE) :], expected, atol=1e-4, rtol=1e-4)
    if any_encoder.model.config.model_type != "longformer":
        token_indices = np.array([3, 22])
        for layer in (0, 2):
            actual = any_encoder(sequences, layer, token_indices)
            torch.testing.assert_close(actual, [layer_states[layer][token_indices]])


def test_unpadded_bfloat16_attention_matches_transformers(make_tiny_encoder):
    encoder = make_tiny_encoder(precision="bfloat16")
    sequences = [LONG_SEQUENCE, LONG_SEQUENCE + 1, SHORT_SEQUENCE]
    inputs = [torch.tensor([[0, *ids, 2]], device=encoder.device) for ids in sequences]
    expected = [load_reference_model(encoder)(ids).last_hidden_state[0, 1:-1] for ids in inputs]
    torch.testing.assert_close(encoder(sequences, 4)[-1], torch.cat(expected), atol=0.15, rtol=0)


@pytest.mark.parametrize("model_type", ["bert", "electra"])
def test_attention_weights_match_transformers(make_tiny_encoder, model_type):
    encoder = make_tiny_encoder(model_type)
    ids = torch.tensor([[0, *SHORT_SEQUENCE, 2]], device=encoder.device)
    reference_model = load_reference_model(encoder, attn_implementation="eager")
    expected = reference_model(ids, output_hidden_states=True, output_attentions=True)
    layer_states, layer_weights = encoder.encode_with_attention(SHORT_SEQUENCE, 3)
    torch.testing.assert_close(torch.stack(layer_states), torch.cat(expected.hidden_states[:4]))
    torch.testing.assert_close(torch.stack(layer_weights), torch.cat(expected.attentions[:3]))


def test_longformer_gives_selected_tokens_global_attention(make_tiny_encoder):
    encoder = make_tiny_encoder("longformer")
    sequences = [np.arange(10, 70), np.append(np.arange(10, 69), 99)]  # only the last token differs
    local_states = [encoder([ids], 2)[-1][0] for ids in sequences]
    global_states = [encoder([ids], 2, np.array([0]))[-1][0] for ids in sequences]
    assert torch.equal(*local_states)
    assert not torch.equal(*global_states)
