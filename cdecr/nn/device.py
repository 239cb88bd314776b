"""Selecting the fastest available device, precision and attention kernel."""

import logging
import os
import re
import warnings
from contextlib import AbstractContextManager, nullcontext
from functools import cache

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from cdecr.config import DEVICE_PATTERN, EncoderConfig
from cdecr.errors import ConfigError

logger = logging.getLogger(__name__)

_BFLOAT16_FLAGS = ("avx512_bf16", "amx_bf16", "bf16")  # the last is Arm's

# By default torch caches a kernel for each of the last 1,024 shapes, which takes 1 GB per thread and saves no time.
for _name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_name, "128")


def select_device(config: EncoderConfig) -> torch.device:
    """Return the device that `config.device` names. For `auto`, this is a GPU that works, or else the CPU.

    Raises:
        ConfigError: If the name is unknown, or torch cannot use the device that it names.
    """
    name = config.device
    if not re.fullmatch(DEVICE_PATTERN, name):
        raise ConfigError(f"Unknown device {name!r}. Choose one of auto, cpu, cuda, cuda:N, mps.")
    if name == "auto":
        name = _detect_device()
    elif name != "cpu" and (cause := _probe_gpu(name)):
        raise ConfigError(f"Cannot use the device {name}: {cause}. Set --device or encoder.device to auto or cpu.")
    if name.startswith("cuda"):
        torch.backends.cuda.enable_cudnn_sdp(False)  # it builds a plan for each shape, and most batches have a new one
    return torch.device(name)


@cache
def _detect_device() -> str:
    """Return the name of the first visible GPU if it works, and otherwise `cpu`."""
    for name in ("cuda", "mps"):
        if torch.get_device_module(name).device_count() == 0:
            continue
        cause = _probe_gpu(name)
        if cause is None:
            return name
        logger.warning("Using the CPU, because torch cannot use the device %s: %s.", name, cause)
    return "cpu"


def _probe_gpu(name: str) -> str | None:
    """Run a small operation on the device `name`, and return the cause of its failure, or `None` if it succeeds."""
    device = torch.device(name)
    with warnings.catch_warnings(action="ignore"):  # torch's warnings repeat the error at length
        gpu_count = torch.get_device_module(device).device_count()
        if gpu_count <= (device.index or 0):
            return f"torch finds {gpu_count} {device.type} device(s)"
        try:
            matrix = torch.ones(2, 2, device=device)
            (matrix @ matrix).sum().item()
        except Exception as error:  # the type depends on the driver and on torch's build
            return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return None


def copy_to_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Return `array` as a tensor on `device`, without waiting for the kernels that a CUDA device has queued."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def select_dtype(config: EncoderConfig, device: torch.device) -> torch.dtype:
    """Return the dtype of `config.precision`.

    For `auto`, this is bfloat16 if `device` supports it natively. It is then several times faster than float32, and
    otherwise slower. MPS gets float32, because torch does not report which chips only emulate bfloat16.
    """
    if config.precision != "auto":
        return getattr(torch, config.precision)
    if device.type == "cuda":
        with torch.cuda.device(device):
            is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device.type == "cpu" and has_bfloat16()
    return torch.bfloat16 if is_native else torch.float32


@cache
def has_bfloat16() -> bool:
    """Return whether the CPU has bfloat16 instructions and torch has the kernels for them."""
    capabilities = torch.cpu.get_capabilities()
    has_instructions = any(capabilities.get(flag) for flag in _BFLOAT16_FLAGS)
    return torch.backends.mkldnn.is_available() and has_instructions


def select_attention(device: torch.device, dtype: torch.dtype) -> str | None:
    """Return transformers' `attn_implementation` for `device` and `dtype`, or `None` for its default.

    On a CPU in bfloat16, eager attention is twice as fast as the fused kernel.
    """
    return "eager" if device.type == "cpu" and dtype == torch.bfloat16 else None


def enable_deterministic_attention(device: torch.device) -> AbstractContextManager[object]:
    """Return a context without the fused attention kernels if `device` is a GPU: they sum gradients in any order."""
    return sdpa_kernel(SDPBackend.MATH) if device.type == "cuda" else nullcontext()
