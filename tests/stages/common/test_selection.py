import shutil

import pytest

from cdecr.errors import ConfigError
from stages.common.params import read_params
from stages.common.selection import select_corpus
from tests.helpers import FIXTURE, ROOT
from tests.stages.helpers import replace_text


@pytest.fixture
def params_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(FIXTURE.parent, tmp_path / "data/corpora", ignore=shutil.ignore_patterns("news", "general*"))
    return shutil.copy(ROOT / "params.yaml", tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ecb", {"corpus": "ecb", "treebank": "gum", "entity_treebank": "fixture-trees"}),
        ("litbank", {"corpus": "fixture", "entity_corpus": "litbank", "entity_treebank": "gum"}),
        ("gum", {"corpus": "fixture", "treebank": "gum"}),
    ],
)
def test_selection_is_undone(params_path, name, expected):
    with select_corpus(name):
        assert {key: read_params()[key] for key in expected} == expected
    assert params_path.read_bytes() == (ROOT / "params.yaml").read_bytes()


def test_concurrent_edit_survives_interrupt(params_path):
    def edit_and_interrupt():
        with select_corpus("ecb"):
            replace_text(params_path, "margin: 0.1", "margin: 0.2")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        edit_and_interrupt()
    assert (read_params()["corpus"], read_params()["coherence"]["margin"]) == ("fixture", 0.2)


def test_second_selection_is_refused(params_path):
    with select_corpus("ecb"), pytest.raises(ConfigError, match="Another make repro"), select_corpus("gvc"):
        pass
