"""The examples of the user's documentation, run with the pretrained model."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from cdecr.results.storage import read_result
from tests.helpers import ROOT

CODE_BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
# After the third, events tie in size and are numbered by confidence, which varies with the floating-point precision.
TIED_EVENT_ID = re.compile(r"\be(?![123]\b)\d+\b")
INTERPRETERS = {"sh": ["sh", "-e", "-c"], "python": [sys.executable, "-c"]}


def read_code_blocks(page_name):
    """Return the language and the content of each fenced block of `docs/page_name`."""
    return CODE_BLOCK.findall((ROOT / "docs" / page_name).read_text(encoding="utf-8"))


def normalize_lines(output):
    """Return the set of lines of `output`, without a CSV's byte-order mark and with each `TIED_EVENT_ID` masked."""
    return set(TIED_EVENT_ID.sub("eN", output).replace("\ufeff", "").splitlines())


@pytest.fixture
def run_block(tmp_path):
    """A function that runs a code block in `tmp_path`, which has the examples, and returns its output."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(language, code):
        command = [*INTERPRETERS[language], code]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")

    return run


def test_tutorial(run_block, tmp_path):
    """Each block of code is followed by some lines of its output."""
    blocks = read_code_blocks("tutorial.md")
    assert [language for language, _ in blocks[1::2]] == ["text"] * 5
    for (language, code), (_, expected_output) in zip(blocks[::2], blocks[1::2], strict=True):
        output = run_block(language, code)
        assert normalize_lines(expected_output) <= normalize_lines(output), output

    words_by_event = read_result(tmp_path / "mill").mentions.groupby("cluster_id").text.agg(set)
    assert {"fire", "blaze", "destroyed", "gutted"} <= words_by_event["e1"]
    assert words_by_event["e2"] == {"laid off", "dismissed"}
    assert words_by_event["e3"] == {"injured", "hurt"}


def test_python_page(run_block, tmp_path):
    script = "".join(code for _, code in read_code_blocks("python.md"))
    output = run_block("python", script)
    assert re.search(r"event_clusters_1 e\d \['fire'\]", output), output
    assert read_result(tmp_path / "results").documents.doc_id.tolist() == ["a", "b", "c"]
