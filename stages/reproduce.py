"""`python -m stages.reproduce CORPUS...` runs `dvc repro` for entries of params.yaml. It is what `make repro` calls."""

import signal
import subprocess
import sys

from cdecr.errors import CdecrError
from stages.common.params import read_corpus_params
from stages.common.selection import select_corpus

FIXTURE = "fixture"  # runs together with the selected corpus of entities, like a plain `dvc repro`


def reproduce_corpus(name: str) -> int:
    """Run the stages of the entry `name` and of its treebank, and return DVC's exit status."""
    entry_names = filter(None, (read_corpus_params(name).treebank, name))
    targets = [] if name == FIXTURE else ["--glob", *(f"*@{entry_name}" for entry_name in entry_names)]
    with select_corpus(name):
        return subprocess.call([sys.executable, "-m", "dvc", "repro", *targets])


def main(names: list[str]) -> None:
    # An exception, unlike the default action, lets `select_corpus` restore params.yaml.
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, lambda number, _: sys.exit(128 + number))
    try:
        for name in names:
            if status := reproduce_corpus(name):
                sys.exit(status)
    except CdecrError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
