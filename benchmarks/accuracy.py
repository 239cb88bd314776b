"""A model's end-to-end accuracy: through `cdecr resolve`, on plain text with randomized ids.

`python -m benchmarks.accuracy` scores the pretrained model on the test split of each corpus in data/corpora/general,
or of the named ones, such as `ecb`.
With `--model data/runs/ecb/model`, it shows how a model trained on one corpus transfers to the others.
"""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import click

from benchmarks.processes import build_model_options, build_records, randomize_ids, resolve_records
from cdecr.data.collection import Collection
from cdecr.data.document import Document
from cdecr.data.labels import build_annotated_span_table, build_label_table, filter_rows_in_spans
from cdecr.io.corpora.combined import read_combined_events
from cdecr.models.events.lemma_baseline import cluster_by_lemma, tune_lemma_baseline
from cdecr.models.subtopics import DocumentTfidf
from cdecr.scoring.mention_alignment import score_mention_tables
from cdecr.scoring.mention_detection import score_detection
from stages.common.locations import DOWNLOAD_DIRECTORY
from stages.common.params import CorpusParams, read_corpus_params


@click.command()
@click.option("--model", help="A model directory.  [default: the pretrained model]")
@click.option("--preset", default="default")
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option("--detect", is_flag=True, help="Score detected mentions, on the corpora that annotate every event.")
@click.argument("names", nargs=-1)
def main(model: str | None, preset: str, split: str, detect: bool, names: tuple[str, ...]) -> None:
    """Print the scores on each corpus of the general model, or on the corpora NAMES."""
    params = read_corpus_params("general")
    splits = read_combined_events(params.source, DOWNLOAD_DIRECTORY)
    dev_corpora = _group_by_corpus(splits["dev"])
    options = build_model_options(model, preset)
    for corpus_name, corpus_documents in _group_by_corpus(splits[split]).items():
        if corpus_documents[0].needs_detection:  # benchmarks.news scores those
            continue
        if names and Path(corpus_name).stem not in names:
            continue
        documents = randomize_ids(corpus_documents)
        if detect:
            _report_detected_mentions(corpus_name, documents, options)
        else:
            _report_input_mentions(corpus_name, documents, dev_corpora[corpus_name], params, options)


def _group_by_corpus(documents: Sequence[Document]) -> dict[str, list[Document]]:
    """Split the `documents` of a combined corpus by the prefix of their ids."""
    return {name: list(group) for name, group in groupby(documents, lambda document: document.id.split("/")[0])}


def _report_detected_mentions(corpus_name: str, documents: list[Document], options: list[str]) -> None:
    """Print the scores within the exhaustively annotated spans of `documents`, if there are any."""
    annotated_spans = build_annotated_span_table(documents)
    if annotated_spans.empty:
        return
    key = build_label_table(documents)
    response, _ = resolve_records(build_records(documents, include_mentions=False), *options)
    scores = score_mention_tables(
        filter_rows_in_spans(key, annotated_spans), filter_rows_in_spans(response, annotated_spans)
    )
    detection = score_detection(key, response, annotated_spans).to_percentages()
    print(f"{corpus_name:15}CoNLL F1 {100 * scores.conll:6.2f}   detection {detection}")


def _report_input_mentions(
    corpus_name: str, documents: list[Document], dev_documents: list[Document], params: CorpusParams, options: list[str]
) -> None:
    """Print the CoNLL F1 on the gold mentions of `documents`, beside the lemma baseline tuned on `dev_documents`."""
    key = build_label_table(documents)
    response, usage = resolve_records(build_records(documents), *options)
    model_f1 = 100 * score_mention_tables(key, response).conll

    dev_collection = Collection.from_documents(dev_documents)
    dev_clusters = dev_collection.get_cluster_ids(build_label_table(dev_documents))
    subtopics_config = tune_lemma_baseline(dev_collection, dev_clusters, params.subtopics, params.lemma_baseline)
    collection = Collection.from_documents(documents)
    baseline = cluster_by_lemma(collection, DocumentTfidf.from_collection(collection), subtopics_config)
    baseline_f1 = 100 * score_mention_tables(key, baseline).conll
    print(
        f"{corpus_name:15}CoNLL F1 {model_f1:6.2f}   same lemma {baseline_f1:6.2f}   {usage.seconds:4.0f} s", flush=True
    )


if __name__ == "__main__":
    main()
