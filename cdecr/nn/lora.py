"""Low-rank adaptation (LoRA, Hu et al. 2022): trainable low-rank updates of a frozen encoder's linear layers."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import torch
from torch import Tensor, nn

from cdecr.errors import ModelError
from cdecr.nn.device import enable_deterministic_attention
from cdecr.nn.encoder import TransformerEncoder

type LayerShapes = dict[str, tuple[int, int]]  # the output size and the input size of linear layers, by module name


def select_lora_layers(encoder: TransformerEncoder, layer_range: tuple[float, float]) -> tuple[int, LayerShapes]:
    """Select the linear layers of `encoder` that compute the top layer of `layer_range` from its bottom layer.

    Returns:
        The index of the top layer, and the shapes for a `LoraAdapter`.
    """
    bottom_layer, top_layer = encoder.get_layer_bounds(layer_range)
    blocks = encoder.blocks[min(bottom_layer, len(encoder.blocks) - 1) : max(top_layer, 1)]
    block_modules = set(blocks.modules())
    shapes = {
        name: (module.out_features, module.in_features)
        for name, module in encoder.model.named_modules()
        if isinstance(module, nn.Linear) and module in block_modules
    }
    return top_layer, shapes


class LoraAdapter(nn.Module):
    """An update `up @ down` of rank `rank` for the weight of each layer in `shapes`."""

    def __init__(self, shapes: LayerShapes, rank: int) -> None:
        super().__init__()
        self.layer_names = list(shapes)
        self.down = nn.ParameterList(
            torch.randn(rank, input_size) / input_size**0.5 for _, input_size in shapes.values()
        )
        self.up = nn.ParameterList(torch.zeros(output_size, rank) for output_size, _ in shapes.values())

    @contextmanager
    def attach(self, encoder: TransformerEncoder) -> Iterator[None]:
        """Apply the adapter to `encoder` for training, with deterministic gradients. Restore the encoder on exit."""
        layers = self.get_target_layers(encoder)
        try:
            for name, down, up in zip(self.layer_names, self.down, self.up, strict=True):
                encoder.model.set_submodule(name, _LoraLinear(layers[name], down, up))
            with enable_deterministic_attention(encoder.device):
                yield
        finally:
            for name, layer in layers.items():
                encoder.model.set_submodule(name, layer)

    def get_target_layers(self, encoder: TransformerEncoder) -> dict[str, nn.Linear]:
        """Return the layers of `encoder` that the adapter updates, or raise a `ModelError` if one does not match."""
        layers = {name: layer for name, layer in encoder.model.named_modules() if isinstance(layer, nn.Linear)}
        for name, down, up in zip(self.layer_names, self.down, self.up, strict=True):
            if name not in layers or layers[name].weight.shape != (len(up), down.shape[1]):
                raise ModelError(f"The model was not trained with {encoder.config.name}. Train it again.")
        return {name: layers[name] for name in self.layer_names}


@lru_cache(maxsize=2)  # the mention encoder and the cross-encoder
@torch.no_grad()
def merge_adapter(adapter: LoraAdapter, encoder: TransformerEncoder) -> TransformerEncoder:
    """Return a copy of `encoder` with the trained `adapter` added to its weights, so that it costs no time."""
    layers = adapter.get_target_layers(encoder)
    weights = {}
    for (name, layer), down, up in zip(layers.items(), adapter.down, adapter.up, strict=True):
        update = up.to(encoder.device) @ down.to(encoder.device)
        weights[name] = update.add_(layer.weight).to(layer.weight)
    return encoder.with_weights(weights)


class _LoraLinear(nn.Module):
    """A frozen linear layer plus its low-rank update."""

    def __init__(self, layer: nn.Linear, down: Tensor, up: Tensor) -> None:
        super().__init__()
        self.weight = layer.weight
        self.bias = layer.bias
        self.factors = (down, up)  # a tuple, so that they do not become parameters of the encoder

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        down, up = (factor.to(inputs.dtype) for factor in self.factors)
        outputs = nn.functional.linear(rows, self.weight, self.bias).addmm_(rows @ down.T, up.T)
        return outputs.unflatten(0, inputs.shape[:-1])
