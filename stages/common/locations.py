"""The directories of the pipeline, relative to the project, and the modules of its stages."""

from pathlib import Path

PROJECT_DIRECTORY = Path()
RUN_DIRECTORY = Path("data/runs")
DOWNLOAD_DIRECTORY = Path("data/downloads")
HASH_DIRECTORY = Path("data/hashes")
METRICS_DIRECTORY = Path("metrics")


def get_config_path(corpus_name: str, name: str) -> Path:
    """Return the path of an output of `configure`: `name` is `params`, or a stage for its fingerprint."""
    return RUN_DIRECTORY / corpus_name / "config" / f"{name}.json"


def list_stages(kind: str) -> dict[str, str]:
    """Return the module name of each stage that runs on a corpus of `kind`, by stage name."""
    paths = sorted((Path(__file__).parent.parent / kind).glob("[!_]*.py"))
    return {path.stem: f"stages.{kind}.{path.stem}" for path in paths}
