"""`python -m stages STAGE CORPUS` runs one stage, as DVC does."""

import atexit
import gc
import os
import sys
from importlib import import_module
from pathlib import Path

# The stages that run before there is a configured corpus.
SETUP_STAGES = ("hash_local_files", "configure")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("Usage: python -m stages STAGE CORPUS")
    stage_name, name = sys.argv[1:]

    # `.venv/bin/dvc repro` without an activated environment finds the system's Python.
    project_python = Path(".venv/bin/python").absolute()
    if sys.prefix == sys.base_prefix and project_python.exists():
        os.execv(project_python, [str(project_python), "-m", "stages", stage_name, name])

    # Importing torch and transformers allocates a million objects, which the default threshold scans again and again.
    gc.set_threshold(200_000)
    # Freeing them takes over a second. This handler is registered first, so it runs after those of all libraries.
    atexit.register(_exit_without_teardown)
    try:
        _run_stage(stage_name, name)
    except BaseException:
        atexit.unregister(_exit_without_teardown)
        raise


def _run_stage(stage_name: str, name: str) -> None:
    from cdecr.errors import CdecrError  # the system's Python may be too old for it

    try:
        if stage_name in SETUP_STAGES:
            import_module(f"stages.{stage_name}").main(name)
        else:
            import_module("stages.common.context").run_stage(stage_name, name)
    except CdecrError as error:
        sys.exit(f"Error: {error}")


def _exit_without_teardown() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
