"""Copies of the project, and ways to run its stages."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml
from dvc.utils.serialize import modify_yaml

from stages import configure
from stages.common.context import StageContext, run_stage
from stages.common.locations import list_stages
from tests.helpers import ROOT

DVC_STAGES = yaml.safe_load((ROOT / "dvc.yaml").read_text(encoding="utf-8"))["stages"]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def copy_project(directory):
    """Copy what the fixture's pipeline needs to `directory`."""
    for name in ("cdecr", "stages", "benchmarks", "data/corpora/fixture", ".dvc/plots"):
        shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("*.safetensors"))
    for name in ("Makefile", "dvc.yaml", "params.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(ROOT / name, directory / name)
    return directory


def run_command(project, *command):
    """Run `command`, which must succeed, and return its standard output."""
    process = subprocess.run(command, cwd=project, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stdout + process.stderr
    assert not re.search("Warning|leaked", process.stderr), process.stderr
    return process.stdout


def list_executed_stages(dvc_output):
    return re.findall(r"^> python -m stages (\w+)", dvc_output, re.MULTILINE)


def run_in_process(corpus_name, stage_names=None):
    """Configure the corpus in the working directory, and run `stage_names`, or all its stages, in pipeline order."""
    configure.main(corpus_name)
    context = StageContext.from_name(corpus_name)
    for name in DVC_STAGES:
        if name in (stage_names or list_stages(context.params.kind)):
            run_stage(name, corpus_name)
    return context


def list_stages_from(first_stage):
    """Return `first_stage` and the stages of events after it."""
    names = [name for name in DVC_STAGES if name in list_stages("events")]
    return names[names.index(first_stage) :]


def set_params(project, values):
    """Set `values`, whose keys are dotted paths, in the params.yaml of `project`."""
    with modify_yaml(project / "params.yaml") as params:
        for path, value in values.items():
            *parents, key = path.split(".")
            section = params
            for parent in parents:
                section = section.setdefault(parent, {})
            section[key] = value


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def read_table(project, name, corpus_name="fixture", split="test"):
    return pd.read_parquet(project / "data" / "runs" / corpus_name / name / f"{split}.parquet")


def read_metrics(project, corpus_name):
    return json.loads((project / "metrics" / f"{corpus_name}.json").read_text())
