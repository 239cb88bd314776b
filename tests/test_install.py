"""The package as a user installs it: from a wheel, outside the checkout, and without DVC."""

import os
import shutil
import subprocess
import sys

import pandas as pd

from tests.helpers import EXAMPLES, ROOT

SCRIPT_WITHOUT_PIPELINE = """
import sys
sys.modules.update(dvc=None, stages=None)
import cdecr.cli.main
assert "installed" in cdecr.cli.main.__file__
cdecr.cli.main.main()
"""


def list_package_files(directory):
    paths = (path for path in (directory / "cdecr").rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(directory) for path in paths}


def test_wheel_resolves_articles(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "cdecr", source / "cdecr")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    install_command = ["pip", "install", "--quiet", "--no-deps", "--target", tmp_path / "installed", source]
    subprocess.run([sys.executable, "-m", *install_command], check=True)
    assert list_package_files(tmp_path / "installed") == list_package_files(ROOT)

    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT_WITHOUT_PIPELINE, "resolve", *EXAMPLES.glob("*-barge.txt"), "--out", "results"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "installed")},
        text=True,
    )
    assert output.startswith("2 documents, 1 stor")
    assert pd.read_parquet(tmp_path / "results/events.parquet").documents.max() == 2
    assert "barge" in (tmp_path / "results/report.html").read_text(encoding="utf-8")
