"""`python -m benchmarks.ablations CORPUS...` writes metrics/CORPUS-ablations.json."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pandas as pd

from benchmarks.ablations.comparison import compare_variants
from benchmarks.ablations.experiments import fetch_tables, run_experiment
from benchmarks.ablations.variants import read_ablations
from cdecr.data.run_layout import RunLayout
from cdecr.errors import CdecrError, ConfigError
from cdecr.runtime.files import write_json
from stages.common.context import SCORED_SPLITS
from stages.common.locations import METRICS_DIRECTORY
from stages.common.params import read_corpus_params


@click.command()
@click.argument("corpus_names", nargs=-1, required=True)
def main(corpus_names: tuple[str, ...]) -> None:
    """Run every variant of variants.yaml on each corpus, as the DVC experiments CORPUS-VARIANT-SEED."""
    if not Path(".git").exists():
        raise click.ClickException("DVC's experiments need git. Run git init, commit the project, and try again.")
    try:
        for name in corpus_names:
            run_ablations(name)
    except CdecrError as error:
        raise click.ClickException(str(error)) from error


def run_ablations(corpus_name: str) -> None:
    """Run and compare the variants on the entry `corpus_name`."""
    params = read_corpus_params(corpus_name)
    if params.kind != "events":
        raise ConfigError(f"{corpus_name} has the format {params.format}; the ablations need a corpus of events.")
    ablations = read_ablations(params)
    runs: dict[str, list[RunLayout]] = {name: [] for name in ablations.variants}
    with TemporaryDirectory() as directory:
        for variant_name, variant in ablations.variants.items():
            for seed in range(variant.seed_count):
                experiment_name = f"{corpus_name}-{variant_name}-{seed}"
                run_experiment(corpus_name, experiment_name, ablations.build_overrides(variant_name, seed))
                runs[variant_name].append(fetch_tables(corpus_name, experiment_name, Path(directory, experiment_name)))
        metrics = compare_variants(runs)
    write_json(METRICS_DIRECTORY / f"{corpus_name}-ablations.json", metrics)
    rows = {(split, name): splits[split]["conll"] for split in SCORED_SPLITS for name, splits in metrics.items()}
    print(f"CoNLL F1 on {corpus_name}\n{pd.DataFrame(rows).T.fillna('').to_string()}")


if __name__ == "__main__":
    main()
