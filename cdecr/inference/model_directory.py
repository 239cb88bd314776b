"""The storage that event and entity models share: weight files, and a manifest with settings and checksums."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, RootModel, ValidationError

from cdecr import migrations
from cdecr.config import EncoderConfig
from cdecr.errors import ModelError, format_validation_error
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.fingerprint import EncoderFingerprint
from cdecr.runtime.files import open_atomic_path, write_text
from cdecr.runtime.hashing import compute_file_hash

PRETRAINED_DIRECTORY = Path(__file__).parent.with_name("pretrained")
PRETRAINED_SMALL_DIRECTORY = PRETRAINED_DIRECTORY / "small"

_FIX = "Pass the model directory that `make repro` wrote, or reinstall cdecr."


class _Versioned(BaseModel, frozen=True):
    format_version: int


class Manifest[Settings: BaseModel](_Versioned, frozen=True):
    """The description of a model directory.

    Attributes:
        encoder_fingerprints: By encoder name. The encoders themselves are not in the directory.
        sha256: The checksum of each weight file, by its name without the suffix.
    """

    settings: Settings
    encoder_fingerprints: dict[str, EncoderFingerprint]
    sha256: dict[str, str]


@dataclass(frozen=True)
class ModelReader:
    """Reads and verifies the files in `directory`, which has `format_version`. Files have their current names."""

    directory: Path
    format_version: int

    @classmethod
    def from_manifest(cls, manifest_path: Path) -> ModelReader:
        """Return the reader for the directory of `manifest_path`. Raise ModelError for an unknown format version."""
        format_version = read_json(_Versioned, manifest_path).format_version
        if format_version not in migrations.READABLE_VERSIONS:
            raise ModelError(
                f"{manifest_path.parent} has format version {format_version}, and this cdecr reads versions up to "
                f"{migrations.FORMAT_VERSION}. Update cdecr."
            )
        return cls(manifest_path.parent, format_version)

    def read_json[Parsed: BaseModel](self, model_class: type[Parsed], file_name: str) -> Parsed:
        """Read the file `file_name`, migrate it, and validate it as a `model_class`."""
        path = self._get_path(file_name)
        content = read_json(RootModel[dict[str, object]], path).root
        try:
            content = migrations.migrate_model_json(file_name, content, self.format_version)
        except KeyError as error:
            raise ModelError(f"{path}: the key {error} is missing. {_FIX}") from error
        except TypeError as error:
            raise ModelError(f"{path} is malformed: {error}. {_FIX}") from error
        with _wrap_read_errors(path):
            return model_class.model_validate(content)

    def verify_weights(self, names: Iterable[str], checksums: Mapping[str, str]) -> dict[str, Path]:
        """Return the path of the weight file of each of `names`, after comparing its hash with `checksums`."""
        paths = {name: self._get_path(f"{name}.safetensors") for name in names}
        for name, path in paths.items():
            with _wrap_read_errors(path):
                checksum = compute_file_hash(path)
            if checksum != checksums.get(name):
                raise ModelError(f"{path} is corrupt or from another model: the manifest has another SHA-256. {_FIX}")
        return paths

    def load_encoders(
        self,
        config: EncoderConfig,
        names: Iterable[str],
        fingerprints: Mapping[str, EncoderFingerprint],
        overrides: Mapping[str, str],
        device: str,
    ) -> dict[str, TransformerEncoder]:
        """Load each distinct encoder of `names`, and verify that the model was trained with it.

        Args:
            config: The settings of all encoders, apart from the name and the device.
            names: The encoders' names at training time, which are the keys of the result.
            fingerprints: The expected fingerprint of each name, with the revision to ask for.
            overrides: For some names, the directory or the Hugging Face name of a copy to load instead.
            device: Replaces `config.device`, which is that of the training.
        """
        encoders = {}
        for name in dict.fromkeys(names):
            if name not in fingerprints:
                raise ModelError(f"The manifest in {self.directory} has no fingerprint of the encoder {name}. {_FIX}")
            expected = fingerprints[name]
            source = overrides.get(name, name)
            encoder = TransformerEncoder(config.model_copy(update={"name": source, "device": device}), expected)
            if difference := expected.describe_difference(encoder.fingerprint):
                revision = expected.revision or "of that training"
                raise ModelError(
                    f"{source} is not the encoder that {self.directory} was trained with: {difference}. "
                    f"Pass --encoder a copy of {name} in the revision {revision}."
                )
            encoders[name] = encoder
        return encoders

    def _get_path(self, file_name: str) -> Path:
        return self.directory / migrations.get_stored_file_name(file_name, self.format_version)


def compute_encoder_fingerprints(config: EncoderConfig, names: Iterable[str]) -> dict[str, EncoderFingerprint]:
    """Return the fingerprint of each distinct encoder of `names`, which is loaded once with the rest of `config`."""
    return {
        name: TransformerEncoder(config.model_copy(update={"name": name})).compute_fingerprint()
        for name in dict.fromkeys(names)
    }


def copy_weights(weight_paths: Mapping[str, Path], directory: Path) -> dict[str, str]:
    """Copy each file of `weight_paths` to `directory` as NAME.safetensors, and return its checksum by name."""
    for name, path in weight_paths.items():
        with open_atomic_path(directory / f"{name}.safetensors") as temporary_path:
            shutil.copyfile(path, temporary_path)
    return {name: compute_file_hash(path) for name, path in weight_paths.items()}


def write_model_json(path: Path, content: BaseModel) -> None:
    """Write `content` to `path` as indented JSON."""
    write_text(path, content.model_dump_json(indent=2) + "\n")


def read_json[Parsed: BaseModel](model_class: type[Parsed], path: Path) -> Parsed:
    """Read the JSON file `path` as a `model_class`. Raise ModelError if it is missing or invalid."""
    with _wrap_read_errors(path):
        return model_class.model_validate_json(path.read_bytes())


@contextmanager
def _wrap_read_errors(path: Path) -> Iterator[None]:
    """Convert a failure to read or validate `path` into a ModelError."""
    try:
        yield
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}. {_FIX}") from error
    except ValidationError as error:
        raise ModelError(f"{path}: {format_validation_error(error)}. {_FIX}") from error
