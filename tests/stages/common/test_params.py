import shutil

import pytest
from dvc.utils.hydra import apply_overrides

from cdecr.errors import ConfigError
from stages.common.params import read_corpus_params
from tests.helpers import ROOT
from tests.stages.helpers import replace_text, set_params


@pytest.fixture
def params_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copy(ROOT / "params.yaml", tmp_path / "params.yaml")


def test_entry_overrides_only_its_keys(params_path):
    replace_text(params_path, "window_tokens: 256", "window_tokens: 100")
    fixture = read_corpus_params("fixture").encoder
    ecb = read_corpus_params("ecb").encoder
    assert (fixture.precision, ecb.precision) == ("float32", "auto")
    assert fixture.window_tokens == ecb.window_tokens == 100


def test_extends_merges_sections_by_key(params_path):
    set_params(params_path.parent, {"corpora.ecb.cross_encoder.epochs": 7})
    params = read_corpus_params("ecb-accurate")
    assert (params.format, params.cross_encoder.epochs, params.cross_encoder.learning_rate) == ("ecb", 7, 0.0007)
    assert read_corpus_params("ecb").cross_encoder.encoder is None


def test_dvc_rewrites_no_other_line(params_path):
    """`dvc exp run --set-param` calls this function, which writes every list in block style."""
    apply_overrides(params_path, ["coherence.margin=0.25"])
    expected = (ROOT / "params.yaml").read_text(encoding="utf-8").replace("margin: 0.1", "margin: 0.25")
    assert params_path.read_text(encoding="utf-8") == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  margin:", "  margn:", "unknown param coherence.margn. Did you mean margin?"),
        ("\nlemma_baseline:", "\nzzz: 1\nlemma_baseline:", "unknown param zzz. Use one of"),
        ("head: concatenation", "haed: concatenation", "unknown param corpora.ecb-paper.cross_encoder.haed"),
        ("  margin: 0.1\n", "", "coherence.margin: Field required"),
        ("\n  - average", "\n  - ward", "clustering.methods.0: Input should be 'average' or 'best-first'"),
        ("\ncorpora:", "\ncorpora: [", "not valid YAML"),
        ("    treebank: fixture-trees", "    treebank: gum", "differ in encoder.name"),
        ("    treebank: fixture-trees", "    treebank: ecb", "must name an entry of format gum or dis"),
        ("  fixture:", "  other:", "has no corpus fixture. Choose one of other, "),
        ("  fixture:", "  my corpus:", "has the key 'my corpus'; expected"),
        ("extends: ecb", "extends: ecbb", "corpora.ecb-accurate.extends is 'ecbb'; expected one of fixture, "),
        ("    format: ecb\n", "    extends: ecb-accurate\n", "forms a cycle"),
        ("conflicts: {enabled: true}", "conflicts: true", "corpora.fixture.conflicts must be a mapping"),
    ],
)
def test_error_names_cause_and_fix(params_path, old, new, message):
    replace_text(params_path, old, new)
    with pytest.raises(ConfigError) as error:
        read_corpus_params("fixture")
    assert message in str(error.value)
    assert "\n" not in str(error.value)
