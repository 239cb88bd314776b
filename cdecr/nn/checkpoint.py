"""Training checkpoints, from which an interrupted stage resumes."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import nn

from cdecr.runtime.files import open_atomic_path


@dataclass
class Checkpoint:
    """The state of a model, its optimizer and the random generators in one file.

    Attributes:
        path: The safetensors file.
        key: A hash of the config and the inputs. A file with another key is ignored and overwritten.
        interval_seconds: The minimum time between two saves.
    """

    path: Path
    key: str
    interval_seconds: float = 120
    _last_save_time: float = field(default=0, init=False)

    def restore(self, model: nn.Module, optimizer: torch.optim.Optimizer) -> int:
        """Load the state into `model` and `optimizer`, and return the number of completed steps, or 0 without one."""
        self._last_save_time = time.monotonic()
        if not self.path.exists():
            return 0
        with safe_open(self.path, "pt") as file:
            header = file.metadata()
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["key"] != self.key:
            return 0
        model.load_state_dict({name: tensors[f"model/{name}"] for name in model.state_dict()})
        optimizer_state = optimizer.state_dict()
        for name, tensor in tensors.items():
            if name.startswith("optimizer/"):
                _, parameter_index, state_name = name.split("/")
                optimizer_state["state"].setdefault(int(parameter_index), {})[state_name] = tensor
        optimizer.load_state_dict(optimizer_state)
        for name, generator in _get_generators(model).items():
            if name in tensors:  # training may resume on other hardware
                generator.set_state(tensors[name])
        return int(header["steps"])

    def save_if_due(self, step_count: int, model: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        """Save `model` and `optimizer` as they are after `step_count` steps, if `interval_seconds` have passed."""
        if time.monotonic() - self._last_save_time < self.interval_seconds:
            return
        tensors = {name: generator.get_state() for name, generator in _get_generators(model).items()}
        tensors |= {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
        for parameter_index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{parameter_index}/{name}": tensor for name, tensor in state.items()}
        with open_atomic_path(self.path) as temporary_path:
            save_file(tensors, temporary_path, {"key": self.key, "steps": str(step_count)})
        self._last_save_time = time.monotonic()


def _get_generators(model: nn.Module) -> dict[str, torch.Generator]:
    """Return the CPU's generator and that of each GPU of `model`, from which dropout draws on that GPU."""
    gpu_indices = {parameter.device.index for parameter in model.parameters() if parameter.is_cuda}
    gpu_generators = {f"rng/{index}": torch.cuda.default_generators[index] for index in gpu_indices}
    return {"rng": torch.default_generator} | gpu_generators
