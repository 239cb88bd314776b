"""An ablation of a trained model's clustering: dev CoNLL F1 with each of its components disabled.

After `make repro CORPUS=ecb`, run `python -m benchmarks.withhold ecb`. Each variant has its own grid search.
"""

from dataclasses import replace

import click
import pandas as pd

from cdecr.data import schemas
from cdecr.errors import CdecrError, ConfigError
from cdecr.models.events.clustering.grid_search import select_clustering_params
from cdecr.models.events.clustering.pair_clustering import cluster_mentions
from cdecr.scoring.coreference import score_clusters
from stages.common.context import StageContext
from stages.common.event_inputs import read_gold_clusters, read_unannotated_doc_ids
from stages.events.cluster_events import read_pair_scores, search_dev


@click.command()
@click.argument("corpus")
def main(corpus: str) -> None:
    """Print the dev CoNLL F1 of each clustering variant for CORPUS, a reproduced corpus of events."""
    try:
        print_ablation(StageContext.from_name(corpus))
    except CdecrError as error:
        raise click.ClickException(str(error)) from error


def print_ablation(context: StageContext) -> None:
    """Cluster the dev split of `context` with each variant, and print its CoNLL F1."""
    if context.params.kind != "events":
        raise ConfigError(f"{context.name} is not a corpus of events. Choose one such as ecb.")
    collection = context.read_collection("dev")
    pair_scores = read_pair_scores(context, "dev")
    unannotated_doc_ids = read_unannotated_doc_ids(context, "dev")
    gold_clusters = read_gold_clusters(context, "dev")
    generic_mentions = context.read_table(schemas.GENERIC_MENTIONS, "dev")
    mention_embeddings = context.read_table(schemas.MENTION_EMBEDDINGS, "dev")

    def print_variant(name: str, *, use_generic_cluster: bool = True, **overrides: object) -> None:
        clustering_config = context.params.clustering.model_copy(update=overrides)
        variant_context = replace(context, params=context.params.model_copy(update={"clustering": clustering_config}))
        clusters = cluster_mentions(
            collection,
            pair_scores,
            select_clustering_params(search_dev(variant_context)),
            unannotated_doc_ids,
            generic_mentions if use_generic_cluster else None,
            mention_embeddings,
        )
        conll = score_clusters(gold_clusters, pd.factorize(clusters.cluster_id)[0]).conll
        print(f"{name:36}{100 * conll:.1f}", flush=True)

    print_variant("Full model")
    print_variant("Best-first clustering", methods=["best-first"])
    print_variant("No penalty across subtopics", subtopic_penalty=0)
    print_variant("No interpolation", coarse_weights=[0])
    print_variant("Coarse scorer only", coarse_weights=[1])
    print_variant("No cluster of generic mentions", use_generic_cluster=False)


if __name__ == "__main__":
    main()
