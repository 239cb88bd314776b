import numpy as np
import torch

from cdecr.nn.lora import LoraAdapter, merge_adapter, select_lora_layers

SEQUENCES = [np.arange(10, 31), np.arange(40, 45)]


def test_merged_adapter_matches_attached_and_restores_encoder(any_encoder):
    top_layer, shapes = select_lora_layers(any_encoder, (0.25, 0.75))
    assert top_layer == 3
    adapter = LoraAdapter(shapes, 2).to(any_encoder.device)
    for up in adapter.up:
        torch.nn.init.normal_(up, std=0.1)

    base_states = any_encoder(SEQUENCES, top_layer)[-1]
    with adapter.attach(any_encoder):
        attached_states = any_encoder(SEQUENCES, top_layer)[-1]
    merged_states = merge_adapter(adapter, any_encoder)(SEQUENCES, top_layer)[-1]

    torch.testing.assert_close(attached_states, merged_states, atol=1e-4, rtol=1e-4)
    assert not torch.allclose(attached_states, base_states, atol=1e-2)
    assert torch.equal(any_encoder(SEQUENCES, top_layer)[-1], base_states)
