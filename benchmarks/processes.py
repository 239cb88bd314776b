"""Running cdecr in a subprocess, as a user does, and measuring its wall time and peak memory."""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from cdecr.data.document import Document

# A child process inherits its parent's peak memory, so the command is started by this small intermediate process.
_MEASURE_SCRIPT = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))"""
_EXECUTABLE = Path(sys.executable).with_name("cdecr")

type Record = dict[str, object]


@dataclass(frozen=True)
class ResourceUsage:
    """The wall time and the peak resident memory of a command."""

    seconds: float
    gigabytes: float


def measure_command(*command: object, cache_directory: Path | None = None) -> ResourceUsage:
    """Run `command`, with `CDECR_CACHE` set to `cache_directory` if that is given, and return its resource usage."""
    environment = dict(os.environ)
    if cache_directory is not None:
        environment["CDECR_CACHE"] = str(cache_directory)
    start_time = time.perf_counter()
    peak_bytes = subprocess.check_output([sys.executable, "-c", _MEASURE_SCRIPT, *map(str, command)], env=environment)
    return ResourceUsage(round(time.perf_counter() - start_time, 1), round(int(peak_bytes) / 1e9, 2))


def measure_call[Output](function: Callable[[], Output]) -> tuple[Output, float]:
    """Return the output of `function`, and its wall time in seconds."""
    start_time = time.perf_counter()
    output = function()
    return output, time.perf_counter() - start_time


def resolve_file(input_path: Path, work_directory: Path, *options: str) -> ResourceUsage:
    """Run `cdecr resolve` on `input_path` with `options`, writing results/ and cache/ in `work_directory`."""
    command = [_EXECUTABLE, "resolve", input_path, "--out", work_directory / "results", *options]
    return measure_command(*command, cache_directory=work_directory / "cache")


def add_file(input_path: Path, work_directory: Path, *options: str) -> ResourceUsage:
    """Run `cdecr add` on `input_path` with `options`, after `resolve_file` in the same `work_directory`."""
    command = [_EXECUTABLE, "add", work_directory / "results", input_path, *options]
    return measure_command(*command, cache_directory=work_directory / "cache")


def resolve_records(records: Sequence[Record], *options: str) -> tuple[pd.DataFrame, ResourceUsage]:
    """Run `cdecr resolve` on `records` with `options` and a cold cache. Return its mentions and its resource usage."""
    with TemporaryDirectory() as directory_name:
        work_directory = Path(directory_name)
        input_path = work_directory / "documents.jsonl"
        input_path.write_text("\n".join(json.dumps(record, default=str) for record in records), encoding="utf-8")
        usage = resolve_file(input_path, work_directory, *options)
        return pd.read_parquet(work_directory / "results" / "mentions.parquet"), usage


def build_model_options(model_directory: str | None, preset: str) -> list[str]:
    """Return the options of `cdecr resolve` for `preset` and `model_directory`, or the pretrained model if None."""
    options = ["--preset", preset]
    if model_directory:
        options += ["--model", model_directory]
    return options


def randomize_ids(documents: Sequence[Document]) -> list[Document]:
    """Return `documents` with random ids and sorted by those, so that neither ids nor order reveal the topics."""
    random_ids = random.Random(0).sample(range(10**9), len(documents))
    renamed = [replace(document, id=str(doc_id)) for document, doc_id in zip(documents, random_ids, strict=True)]
    return sorted(renamed, key=lambda document: document.id)


def build_records(documents: Sequence[Document], *, include_mentions: bool = True) -> list[Record]:
    """Return `documents` as unlabeled input records. Without `include_mentions`, cdecr must detect the mentions."""
    records: list[Record] = []
    for document in documents:
        mentions = [{"id": mention.id, "start": mention.start, "end": mention.end} for mention in document.mentions]
        records.append(
            {
                "id": document.id,
                "text": document.text,
                "title": document.title,
                "date": document.date,
                "mentions": mentions if include_mentions else None,
            }
        )
    return records
