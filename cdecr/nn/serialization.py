"""Saving and loading a trained model as one safetensors file."""

import json
from pathlib import Path
from typing import Self

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from cdecr.errors import ModelError
from cdecr.migrations import FORMAT_VERSION, migrate_weights
from cdecr.runtime.files import open_atomic_path

METADATA_KEY = "cdecr"


class SerializableModule(nn.Module):
    """A module that is stored with its class name and the JSON-serializable `arguments` of its constructor."""

    def __init__(self, **arguments: object) -> None:
        super().__init__()
        self.arguments = arguments

    def save(self, path: Path) -> None:
        """Write the model to `path` in float16. The weights in memory are rounded too, so that they equal the file."""
        header = {"model": type(self).__name__, "version": FORMAT_VERSION, "arguments": self.arguments}
        with open_atomic_path(path) as temporary_path:
            save_file(self.half().state_dict(), temporary_path, {METADATA_KEY: json.dumps(header)})
        self.float()

    @classmethod
    def load(cls, path: Path) -> Self:
        """Return the model at `path` in evaluation mode. A file of an earlier format version is migrated in memory.

        Raises:
            ModelError: If the file is unreadable, holds another class or an unknown version, or lacks a weight.
        """
        try:
            with safe_open(path, "pt") as file:
                header = json.loads((file.metadata() or {})[METADATA_KEY])
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            header, weights = migrate_weights(header, weights)
            if (header["model"], header["version"]) != (cls.__name__, FORMAT_VERSION):
                raise ValueError(f"it holds a {header['model']} of format version {header['version']}")
            model = cls(**header["arguments"])
            model.load_state_dict(weights)
        except (OSError, SafetensorError, KeyError, ValueError, TypeError, RuntimeError) as error:
            cause = " ".join(str(error).split())
            raise ModelError(f"Cannot load {path} as a {cls.__name__}: {cause}. Train it again.") from error
        return model.eval()
