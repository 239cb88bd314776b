"""Applying a linear layer, with oneDNN's prepacked weights where torch's private operators for them work."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.utils.weak import WeakIdKeyDictionary

from cdecr.nn.device import has_bfloat16

TYPICAL_BATCH_TOKENS = 1024

_PREPACKED_WEIGHTS = WeakIdKeyDictionary()  # frozen weight -> its copy in oneDNN's memory layout


def apply_linear(layer: nn.Module, inputs: Tensor) -> Tensor:
    """Return `layer(inputs)`. In bfloat16 on a CPU, torch spends an eighth of each call packing the weight."""
    is_frozen = isinstance(layer, nn.Linear) and not inputs.requires_grad
    if is_frozen and inputs.is_cpu and inputs.dtype == torch.bfloat16 and has_bfloat16() and can_prepack_weights():
        return _apply_prepacked(inputs, layer.get_parameter("weight"), layer.get_parameter("bias"))
    return layer(inputs)


@cache
def can_prepack_weights() -> bool:
    """Return whether the private operators exist and equal the public one. A release of torch may change them."""
    weight = torch.arange(6, dtype=torch.bfloat16).view(3, 2)
    bias = torch.arange(3, dtype=torch.bfloat16)
    try:
        return torch.equal(_apply_prepacked(weight, weight, bias), nn.functional.linear(weight, weight, bias))
    except AttributeError, RuntimeError, TypeError:
        return False


def _apply_prepacked(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    if weight not in _PREPACKED_WEIGHTS:
        _PREPACKED_WEIGHTS[weight] = torch.ops.mkldnn._reorder_linear_weight(weight, TYPICAL_BATCH_TOKENS)
    return torch.ops.mkldnn._linear_pointwise(inputs, _PREPACKED_WEIGHTS[weight], bias, "none", [], "")
