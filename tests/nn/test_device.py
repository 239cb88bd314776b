"""Device selection, with mocks in place of GPUs."""

import pytest
import torch

from cdecr.errors import ConfigError
from cdecr.nn import device
from cdecr.runtime.warning_log import collect_warnings
from tests.helpers import make_config


@pytest.fixture
def mock_gpus(monkeypatch):
    """A function that sets the number of visible GPUs, and the error of an operation on them."""
    monkeypatch.setattr(device, "_detect_device", device._detect_device.__wrapped__)

    def set_gpus(cuda_count=0, mps_count=0, error=None):
        def make_ones(*shape, **_):
            if error:
                raise error
            return torch.full(shape, 1.0)

        monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda_count)
        monkeypatch.setattr(torch.mps, "device_count", lambda: mps_count)
        monkeypatch.setattr(torch, "ones", make_ones)

    return set_gpus


def select_device(name):
    return str(device.select_device(make_config("encoder").model_copy(update={"device": name})))


@pytest.mark.parametrize(
    ("name", "cuda_count", "mps_count", "expected"),
    [
        ("auto", 0, 0, "cpu"),
        ("auto", 1, 0, "cuda"),
        ("auto", 0, 1, "mps"),
        ("cpu", 1, 0, "cpu"),
        ("cuda:1", 2, 0, "cuda:1"),
    ],
)
def test_working_device_is_selected_without_warning(mock_gpus, name, cuda_count, mps_count, expected):
    mock_gpus(cuda_count, mps_count)
    with collect_warnings() as warnings:
        assert select_device(name) == expected
    assert warnings == []


def test_auto_falls_back_from_unusable_gpu(mock_gpus):
    mock_gpus(cuda_count=1, error=RuntimeError("no kernel image is available.\nCompile with..."))
    with collect_warnings() as warnings:
        assert select_device("auto") == "cpu"
    assert warnings == ["Using the CPU, because torch cannot use the device cuda: no kernel image is available."]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cuda", "Cannot use the device cuda: out of memory"),
        ("cuda:1", "torch finds 1 cuda device"),
        ("mps", "torch finds 0 mps device"),
        ("gpu", "Unknown device 'gpu'"),
        ("cuda:-1", "Unknown device"),
    ],
)
def test_explicit_unusable_device_raises_config_error(mock_gpus, name, message):
    mock_gpus(cuda_count=1, error=RuntimeError("out of memory"))
    with pytest.raises(ConfigError, match=message):
        select_device(name)


@pytest.mark.parametrize(
    ("device_type", "flag", "has_kernels", "expected"),
    [
        ("cpu", "amx_bf16", True, "bfloat16"),
        ("cpu", "bf16", True, "bfloat16"),
        ("cpu", "bf16", False, "float32"),
        ("cpu", "neon", True, "float32"),
        ("mps", "bf16", True, "float32"),
    ],
)
def test_auto_precision_needs_instructions_and_kernels(monkeypatch, device_type, flag, has_kernels, expected):
    monkeypatch.setattr(device, "has_bfloat16", device.has_bfloat16.__wrapped__)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {flag: True})
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: has_kernels)
    dtype = device.select_dtype(make_config("encoder", precision="auto"), torch.device(device_type))
    assert dtype == getattr(torch, expected)
