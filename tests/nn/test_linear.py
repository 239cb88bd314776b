from types import SimpleNamespace

import pytest
import torch

from cdecr.nn import linear


def raise_runtime_error(*_):
    raise RuntimeError("unknown signature")


def make_operators(apply_linear):
    return SimpleNamespace(_reorder_linear_weight=lambda weight, _: weight.clone(), _linear_pointwise=apply_linear)


@pytest.mark.parametrize(
    ("operators", "is_usable"),
    [
        (make_operators(lambda *arguments: torch.nn.functional.linear(*arguments[:3])), True),
        (make_operators(lambda *arguments: torch.nn.functional.linear(*arguments[:2])), False),
        (make_operators(raise_runtime_error), False),
        (SimpleNamespace(), False),
    ],
    ids=["working", "incorrect", "failing", "missing"],
)
def test_private_operators_have_public_fallback(monkeypatch, operators, is_usable):
    monkeypatch.setattr(torch.ops, "mkldnn", operators)
    monkeypatch.setattr(linear, "has_bfloat16", lambda: True)
    monkeypatch.setattr(linear, "can_prepack_weights", linear.can_prepack_weights.__wrapped__)
    layer = torch.nn.Linear(4, 3, dtype=torch.bfloat16).requires_grad_(False)
    inputs = torch.randn(5, 4, dtype=torch.bfloat16)
    assert linear.can_prepack_weights() == is_usable
    assert torch.equal(linear.apply_linear(layer, inputs), layer(inputs))
