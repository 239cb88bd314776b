"""benchmarks/ablations, which needs the finished pipeline of this directory's fixtures."""

import shutil

import pytest
import yaml

from benchmarks.ablations.comparison import compare_variants
from benchmarks.ablations.experiments import fetch_tables
from benchmarks.ablations.variants import VARIANTS_PATH, read_ablations
from cdecr.errors import ConfigError
from stages.common.context import StageContext
from stages.common.params import merge_overrides, read_corpus_params, read_params
from tests.helpers import ROOT
from tests.stages.helpers import (
    list_executed_stages,
    read_metrics,
    read_table,
    replace_text,
    run_command,
    run_in_process,
    set_params,
)

BRIDGE_STAGES = ["select_bridge_sentences", "parse_discourse", "extract_tree_features"]
SCORER_STAGES = ["train_cross_encoder", "predict_pair_scores"]


def test_every_variant_changes_the_scores(project, monkeypatch):
    """On fewer splits and tokens than `make ablations`."""
    monkeypatch.setattr(StageContext, "resolved_splits", ("test",))
    replace_text(VARIANTS_PATH, "max_training_tokens: 400000", "max_training_tokens: 1500")
    replace_text(VARIANTS_PATH, "min_token_budget: 120000", "min_token_budget: 1500")
    ablations = read_ablations(read_corpus_params("fixture"))
    entry = read_params()["corpora"]["fixture"]
    # The fixture's coherence instances all have an event, and test_variants.py runs the literal setting.
    names = [name for name in ablations.variants if name not in ("all-instances", "literal")]
    logits = set()
    bridge_lengths = []
    for name, seed in [*((name, 0) for name in names), ("random-bridges", 1)]:
        set_params(project, {"corpora.fixture": merge_overrides(entry, ablations.build_overrides(name, seed))})
        run_in_process("fixture", ["select_pairs", *BRIDGE_STAGES, *SCORER_STAGES])
        logits.add(tuple(read_table(project, "cross_encoder_scores").logit))
        bridge_lengths.append(read_table(project, "bridges").bridge.map(len).max())
    assert len(logits) == 9
    assert bridge_lengths == [2, 0, 2, 2, 1, 3, 4, 2, 2]


def test_make_ablations_runs_experiments(project, tmp_path):
    variants = {"strict": {"overrides": {"clustering": {"min_threshold": 0.95, "methods": ["average"]}}}}
    VARIANTS_PATH.write_text(yaml.safe_dump({"base_overrides": {}, "variants": variants}))
    output = run_command(project, "make", "--old-file=setup", "ablations", "CORPUS=fixture")
    assert [name for name in list_executed_stages(output) if name != "configure"] == ["cluster_events", "score_events"]
    assert run_command(project, "git", "diff", "--name-only").split() == [str(VARIANTS_PATH)]

    runs = {
        "full": [StageContext.from_name("fixture")],
        "strict": [fetch_tables("fixture", "fixture-strict-0", tmp_path)],
    }
    full, strict = (splits["test"]["conll"] for splits in compare_variants(runs).values())
    assert full["f1"] == pytest.approx(read_metrics(project, "fixture")["test"]["conll"], abs=0.01)
    assert strict["f1"] == read_metrics(project, "fixture-ablations")["strict"]["test"]["conll"]["f1"]
    assert strict["difference"] == pytest.approx(strict["f1"] - full["f1"], abs=0.02)
    assert strict["interval"][0] <= strict["difference"] < 0


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("{bridges: {sentence_count: 5}}", "variants.one-sentence: bridges.sentence_count: Input should be less than"),
        ("{bridges: {sentence: 1}}", "bridges.sentence: Extra inputs"),
        ("1", "variants.one-sentence.overrides: Input should be"),
    ],
)
def test_invalid_variant_is_refused(tmp_path, monkeypatch, overrides, message):
    shutil.copytree(ROOT / VARIANTS_PATH.parent, tmp_path / VARIANTS_PATH.parent)
    shutil.copy(ROOT / "params.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    replace_text(VARIANTS_PATH, "{bridges: {sentence_count: 1}}", overrides)
    with pytest.raises(ConfigError, match=message):
        read_ablations(read_corpus_params("ecb"))
