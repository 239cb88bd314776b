"""The outcomes of the scenarios in hub_scenarios.py."""

import json
import os
import subprocess
import sys

import pytest

from tests.helpers import ROOT
from tests.nn.hub_scenarios import MAIN_COMMIT, PINNED_COMMIT


@pytest.fixture(scope="module")
def outcomes(make_tiny_encoder, tmp_path_factory):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_HOME": str(tmp_path_factory.mktemp("hub")), "HF_HUB_ETAG_TIMEOUT": "1500000000"}
    command = [sys.executable, "-m", "tests.nn.hub_scenarios", make_tiny_encoder().config.name]
    process = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    assert process.stderr == "", process.stderr
    return json.loads(process.stdout)


@pytest.mark.parametrize("scenario", ["cached", "cached unpinned"])
def test_cached_main_needs_no_request(outcomes, scenario):
    assert outcomes[scenario] == {"revision": MAIN_COMMIT, "requests": []}


@pytest.mark.parametrize(
    ("scenario", "expected_revision"),
    [
        ("pinned", PINNED_COMMIT),
        ("changed", PINNED_COMMIT),
        ("incomplete", PINNED_COMMIT),
        ("mirrored", MAIN_COMMIT),
        ("unpinned", MAIN_COMMIT),
    ],
)
def test_revision_is_downloaded_once(outcomes, scenario, expected_revision):
    assert outcomes[scenario].get("revision") == expected_revision, outcomes[scenario]
    assert outcomes[scenario]["requests"]
    assert outcomes[f"{scenario} again"] == {"revision": expected_revision, "requests": []}


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        ("refused", "ConnectError"),
        ("dropped", "RemoteProtocolError"),
        ("unanswered", "ReadTimeout"),
        ("truncated", "RemoteProtocolError"),
    ],
)
def test_failed_download_gives_one_line_error(outcomes, scenario, cause):
    [line] = outcomes[scenario]["error"].splitlines()
    for expected in (f"Cannot load the encoder test/{scenario}", cause, "network", "--encoder"):
        assert expected in line


@pytest.mark.parametrize("scenario", ["dropped", "unanswered"])
def test_failed_connection_is_not_retried(outcomes, scenario):
    assert len(outcomes[scenario]["requests"]) == 1
