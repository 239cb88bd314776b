"""The corpora and models on disk that params name. DVC cannot follow a param to a path, so their hashes stand in."""

from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path

from cdecr.errors import ConfigError
from cdecr.runtime.hashing import compute_file_hash, compute_hash
from stages.common.locations import DOWNLOAD_DIRECTORY
from stages.common.params import PARAMS_PATH, CorpusParams
lazy from cdecr.io.corpora.download import CorpusDownloader

# Each is a local path, or else the name of a Hugging Face model.
_MODEL_PARAMS = (
    "encoder.name",
    "trigger_detector.pretrained",
    "bridges.summarizer",
    "cross_encoder.encoder",
    "cross_encoder.pretrained",
    "token_embeddings.encoder",
    "mention_types.model",
)
_ANNOTATION_PARAMS = ("entity_annotations.source", "entity_annotations.gum_source", "argument_scorer.source")
_PACKAGE_DIRECTORY = "cdecr"  # a dependency of `configure`, which has the pretrained weights


def find_local_paths(name: str, params: CorpusParams) -> dict[str, list[Path]]:
    """Return the files and directories that the entry `name` reads, by the dotted name of the param in `params`."""
    if not params.source.exists():
        raise ConfigError(f"{PARAMS_PATH}: corpora.{name}.source, {params.source}, does not exist. Correct the path.")
    paths = {"source": [params.source, *_find_linked_directories(params)]}
    for key in _ANNOTATION_PARAMS:
        if (value := attrgetter(key)(params)) is not None:
            if not Path(value).exists():
                raise ConfigError(f"{PARAMS_PATH}: {key} of {name}, {value}, does not exist. Correct the path.")
            paths[key] = [Path(value)]
    for key in _MODEL_PARAMS:
        value = attrgetter(key)(params)
        if value is not None and Path(value).exists():
            paths[key] = [Path(value)]
    return paths


def find_unwatched_paths(paths: Iterable[Path], watched_paths: Iterable[str]) -> list[Path]:
    """Return the `paths` that are inside none of `watched_paths`, the values of the param `local_paths`."""
    roots = [Path(root).resolve() for root in (*watched_paths, _PACKAGE_DIRECTORY)]
    return [path for path in paths if not any(map(path.resolve().is_relative_to, roots))]


def compute_path_hash(path: Path) -> str:
    """Return a hash of the content of the file `path`, or of the names and contents of the files under it."""
    if path.is_file():
        return compute_file_hash(path)
    files = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
    return compute_hash(*((name, compute_file_hash(files[name])) for name in sorted(files)))


def _find_linked_directories(params: CorpusParams) -> list[Path]:
    """Return the symbolic links to directories in the `source` of `params`, and the labels that its manifests name."""
    directories = [path for path in sorted(params.source.rglob("*")) if path.is_symlink() and path.is_dir()]
    news_manifest = {"news": params.source, "combined": params.source / "news.json"}.get(params.format)
    if news_manifest is not None and news_manifest.is_file():
        labels = CorpusDownloader(news_manifest, DOWNLOAD_DIRECTORY).manifest.labels
        directories += [labels] if labels else []
    return directories
