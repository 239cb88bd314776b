import re

import pytest

from stages.common.locations import list_stages
from tests.stages.helpers import DVC_STAGES

STAGE_NAMES = [name for kind in ("treebank", "events", "entities") for name in list_stages(kind)]


def test_every_stage_module_is_listed():
    assert set(DVC_STAGES) == {"hash_local_files", "configure", *STAGE_NAMES}


@pytest.mark.parametrize("name", STAGE_NAMES)
def test_stage_depends_on_its_fingerprint(name):
    *_, command_stage, corpus = DVC_STAGES[name]["cmd"].split()
    assert command_stage == name
    assert f"data/runs/{corpus}/config/{name}.json" in DVC_STAGES[name]["deps"]


def test_descriptions_cover_nine_steps():
    descriptions = " ".join(DVC_STAGES[name]["desc"] for name in list_stages("events"))
    assert set(re.findall(r"Step (\d)", descriptions)) == set("123456789")


def test_only_scoring_depends_on_test_labels():
    pattern = re.compile(r"/(labels|annotated_spans|gold_topics|entities/entity_labels|entity_mentions)(/test.*)?$")
    readers = {name for name in STAGE_NAMES if any(map(pattern.search, DVC_STAGES[name]["deps"]))}
    assert readers == {"score_events", "score_entities", "score_entity_links", "score_event_arguments"}
