"""Tables 1, 3 and 4 of Khosla et al. 2021 on a corpus of entities: `make entity-tables`.

Each run's scores are stored under a hash of its config, its inputs and the code, so an interrupted command resumes.
"""

import json
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
import yaml
from joblib import Parallel, delayed
from scipy import stats

from cdecr.config import EntityClusteringParams, RankerConfig
from cdecr.data import schemas
from cdecr.errors import CdecrError, ConfigError
from cdecr.models.entities.decoding import evaluate_clustering
from cdecr.runtime.files import read_text, write_json
from cdecr.runtime.hashing import compute_file_hash, compute_hash
from cdecr.runtime.progress import track_progress
from stages.common.context import ENTITY_SPLIT, SCORED_SPLITS, StageContext
from stages.common.folds import read_folds
from stages.entities.train_mention_ranker import read_examples, score_fold, train_fold

SEED_COUNT = 5
MAX_EPOCHS = 5  # fewer than the pipeline's, as there are forty runs
MAX_WORKERS = 4  # each holds the token embeddings of the corpus
METRIC_LABELS = {"muc": "MUC", "b3": "B³", "ceafe": "CEAF-e", "conll": "CoNLL"}
PAPER_CLUSTERING = EntityClusteringParams(method="best-first", threshold=0, singletons=True)

BASELINE_ROW = "Baseline"
_BASELINE_OVERRIDES = {
    "trees": "none",
    "use_types": False,
    "use_sentence_distance": True,
    "use_handcrafted_features": False,
    "ensemble_size": 1,
}
# The paper's row labels, each with its further overrides of the section `ranker`.
ROWS: dict[str, dict[str, Any]] = {
    BASELINE_ROW: {},
    "+ type": {"use_types": True},
    "+ disc": {"trees": "predicted"},
    "+ disc + type": {"trees": "predicted", "use_types": True},
    "+ disc(gt)": {"trees": "gold"},
    "+ disc(gt) + type": {"trees": "gold", "use_types": True},
    "- d_s": {"use_sentence_distance": False},
    "+ disc(gt) + type - d_s": {"trees": "gold", "use_types": True, "use_sentence_distance": False},
}

type RunScores = dict[str, dict[str, float]]  # F1 in percent, by split and metric


@click.command()
@click.argument("corpus")
def main(corpus: str) -> None:
    """Train and score each row of the paper's tables on CORPUS, a reproduced corpus of entities."""
    try:
        write_tables(StageContext.from_name(corpus))
    except CdecrError as error:
        raise click.ClickException(str(error)) from error


def write_tables(context: StageContext) -> None:
    """Train the runs that `context` lacks, write metrics/NAME-tables.json, and print its tables as Markdown."""
    if context.params.kind != "entities":
        raise ConfigError(f"{context.name} is not a corpus of entities. Choose one such as ontogum.")
    configs = _build_row_configs(context)
    input_hash = _compute_input_hash(context)
    paths_by_row = {
        row_name: [_get_run_path(context, input_hash, config, seed) for seed in range(SEED_COUNT)]
        for row_name, config in configs.items()
    }

    jobs = []
    for row_name, paths in paths_by_row.items():
        if missing_paths := {seed: path for seed, path in enumerate(paths) if not path.exists()}:
            jobs.append(delayed(_train_and_score)(context, configs[row_name], missing_paths))
    all_paths = [*paths for paths in paths_by_row.values()]
    print(f"{sum(path.exists() for path in all_paths)} of {len(all_paths)} runs are done.", flush=True)
    parallel = Parallel(min(torch.get_num_threads(), MAX_WORKERS), return_as="generator_unordered", batch_size=1)
    list(track_progress(parallel(jobs), "Training rows", len(jobs)))

    runs_by_row = {name: [json.loads(read_text(path)) for path in paths] for name, paths in paths_by_row.items()}
    summary = summarize_runs(runs_by_row)
    write_json(context.metrics_path.with_name(f"{context.name}-tables.json"), summary)
    for split in SCORED_SPLITS:
        print(f"\n{format_markdown_table(summary, split)}")


def _build_row_configs(context: StageContext) -> dict[str, RankerConfig]:
    """Return the ranker config of each row whose trees the corpus has, and report the other rows."""
    has_trees = {
        "none": True,
        "predicted": context.params.entity_trees.fold_count is not None,
        "gold": not context.read_table(schemas.GOLD_TREES, ENTITY_SPLIT).empty,
    }
    epochs = min(context.params.ranker.epochs, MAX_EPOCHS)
    configs = {}
    for row_name, overrides in ROWS.items():
        config = context.params.ranker.model_copy(update={**_BASELINE_OVERRIDES, **overrides, "epochs": epochs})
        if has_trees[config.trees]:
            configs[row_name] = config
    if skipped_rows := [row_name for row_name in ROWS if row_name not in configs]:
        print(f"{context.name} lacks the trees for the rows {', '.join(skipped_rows)}.")
    return configs


def _compute_input_hash(context: StageContext) -> str:
    """Hash the test labels and the dependencies of `train_mention_ranker`, which cover its params and its code."""
    dependencies = yaml.safe_load(read_text(Path("dvc.yaml")))["stages"]["train_mention_ranker"]["deps"]
    file_paths = [context.get_table_path(schemas.LABELS, "test")]
    for dependency in sorted(dependencies):
        path = Path(dependency.replace("${entity_corpus}", context.name))
        file_paths += sorted(path.rglob("*.parquet")) if path.is_dir() else [path]
    return compute_hash(*map(compute_file_hash, file_paths))


def _get_run_path(context: StageContext, input_hash: str, config: RankerConfig, seed: int) -> Path:
    run_hash = compute_hash(input_hash, repr(config), repr(PAPER_CLUSTERING), seed)
    return context.directory / "tables" / f"{run_hash[:16]}.json"


def _train_and_score(context: StageContext, config: RankerConfig, paths_by_seed: dict[int, Path]) -> None:
    """Train a ranker on the corpus's first fold with each seed of `paths_by_seed`, and write its `RunScores`."""
    fold = read_folds(context)[0]
    examples = read_examples(context, config.trees)
    for seed, path in paths_by_seed.items():
        ranker = train_fold(context, fold, examples, config.model_copy(update={"seed": seed}))
        antecedent_scores = score_fold(fold, examples, ranker)
        run_scores: RunScores = {}
        for split in SCORED_SPLITS:
            scores = evaluate_clustering(fold.read_gold_clusters(split), antecedent_scores, PAPER_CLUSTERING)
            f1_scores = {"muc": scores.muc.f1, "b3": scores.b3.f1, "ceafe": scores.ceafe.f1, "conll": scores.conll}
            run_scores[split] = {metric: 100 * f1 for metric, f1 in f1_scores.items()}
        write_json(path, run_scores)


def summarize_runs(runs_by_row: dict[str, list[RunScores]]) -> dict[str, Any]:
    """Return the statistics of `runs_by_row` over its seeds, by row, split and metric.

    `spread` is the standard deviation. `gain` and `p`, of a one-tailed t-test, compare a row with the baseline.
    """

    def summarize_cell(row_name: str, split: str, metric: str) -> dict[str, Any]:
        f1_scores = np.array([run[split][metric] for run in runs_by_row[row_name]])
        statistics = {"mean": f1_scores.mean(), "spread": f1_scores.std(ddof=1)}
        if row_name != BASELINE_ROW:
            baseline_scores = np.array([run[split][metric] for run in runs_by_row[BASELINE_ROW]])
            p_value = stats.ttest_ind(f1_scores, baseline_scores, alternative="greater").pvalue
            statistics["gain"] = f1_scores.mean() - baseline_scores.mean()
            statistics["p"] = np.nan_to_num(p_value, nan=1)
        rounded = {name: round(float(value), 4) for name, value in statistics.items()}
        return {**rounded, "seeds": f1_scores.round(2).tolist()}

    return {
        row_name: {
            split: {metric: summarize_cell(row_name, split, metric) for metric in METRIC_LABELS}
            for split in SCORED_SPLITS
        }
        for row_name in runs_by_row
    }


def format_markdown_table(summary: dict[str, Any], split: str) -> str:
    """Return the table of `split` from `summary`, the result of `summarize_runs`. The t-test is of CoNLL F1."""
    header = [f"F1 on {split}", *METRIC_LABELS.values(), "Gain", "p"]
    rows = [header, ["---"] * len(header)]
    for row_name, cells_by_split in summary.items():
        cells = cells_by_split[split]
        f1_columns = [f"{cell['mean']:.2f} ± {cell['spread']:.2f}" for cell in cells.values()]
        conll = cells["conll"]
        test_columns = [f"{conll['gain']:+.2f}", f"{conll['p']:.3f}"] if "p" in conll else ["", ""]
        rows.append([row_name, *f1_columns, *test_columns])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    main()
