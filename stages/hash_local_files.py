"""Hash a path of the param `local_paths`, so that a change there reruns `configure`."""

from pathlib import Path

from cdecr.runtime.files import write_text
from stages.common.local_files import compute_path_hash
from stages.common.locations import HASH_DIRECTORY
from stages.common.params import read_params


def main(key: str) -> None:
    """Write the hash of the path `local_paths[key]`."""
    path = Path(read_params()["local_paths"][key])
    write_text(HASH_DIRECTORY / f"{key}.sha256", compute_path_hash(path) + "\n")
