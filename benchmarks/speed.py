"""The time and memory of cdecr, beside its baselines: `make benchmark`. docs/speed.md defines each part."""

import json
import platform
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd
import torch
import yaml

from benchmarks import baselines
from benchmarks.news import build_raw_records, read_weeks, score_week
from benchmarks.processes import (
    add_file,
    build_records,
    measure_call,
    measure_command,
    randomize_ids,
    resolve_file,
    resolve_records,
)
from cdecr.algorithms.arrays import Floats
from cdecr.data.article import Article
from cdecr.data.collection import Collection
from cdecr.data.labels import build_label_table
from cdecr.data.offset_mapping import restore_offsets
from cdecr.data.sentence_splitting import split_sentences
from cdecr.data.text_normalization import build_document
from cdecr.inference.presets import PRESETS, Preset
from cdecr.inference.resolver import Resolver
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.ecb import read_ecb
from cdecr.nn.encoder import TransformerEncoder
from cdecr.runtime.files import read_text, write_json
from cdecr.scoring.mention_alignment import score_mention_tables
from stages.common.locations import DOWNLOAD_DIRECTORY, METRICS_DIRECTORY, list_stages
from stages.common.params import read_corpus_params

METRICS_PATH = METRICS_DIRECTORY / "speed.json"
PARTS = ("ecb", "weeks", "sentences", "sizes", "startup", "stages")
SAMPLE_BATCH_COUNT = 4 * torch.get_num_threads()  # a reference takes linear time, so it is timed on a sample
NEWS_TEXT_COLUMN = "content_original"
ADDED_ARTICLE_COUNT = 10
SHORT_ARTICLE = "A fire closed the paper mill on Monday. Nobody was hurt in the blaze, the owner said."

type Measurements = Iterator[tuple[str, dict[str, Any]]]  # the name and the values of each row


@click.command()
@click.option("--news", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The articles, as CSV.")
@click.option("--sizes", default="60,600,2000,2529", show_default=True, help="The article counts to resolve.")
@click.option("--preset", "presets", type=click.Choice(list(PRESETS)), multiple=True, default=["default", "fast"])
@click.option("--corpus", default="fixture", show_default=True, help="A reproduced corpus, whose stages are timed.")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(news: Path | None, sizes: str, presets: Sequence[Preset], corpus: str, parts: Sequence[str]) -> None:
    """Run the benchmarks PARTS, or all. Each row replaces the row of the same name in metrics/speed.json."""
    encoder = TransformerEncoder(read_corpus_params("general").encoder)
    benchmarks = {
        "ecb": measure_ecb(presets, encoder),
        "weeks": measure_weeks(presets, encoder),
        "sentences": measure_sentence_clustering(encoder),
        "startup": measure_startup(presets),
        "stages": measure_stages(corpus),
    }
    if news:
        benchmarks["sizes"] = measure_sizes(news, [int(size) for size in sizes.split(",")], presets, encoder)
    _measure_encoder_pass([SHORT_ARTICLE], encoder)  # reads the memory-mapped weights
    hardware = describe_hardware(encoder)
    print(hardware)
    metrics = json.loads(read_text(METRICS_PATH)) if METRICS_PATH.exists() else {}
    for part in parts or PARTS:
        if part not in benchmarks:
            print(f"Skipping the part {part}, which needs --news.")
        for name, values in benchmarks.get(part, ()):
            print(f"{part:10}{name:40}{values}", flush=True)
            metrics.setdefault(part, {}).update({"hardware": hardware, name: values})
            write_json(METRICS_PATH, metrics)


def describe_hardware(encoder: TransformerEncoder) -> dict[str, object]:
    """Return the name of the processor, the thread count, and the device and precision of `encoder`."""
    cpu_info_path = Path("/proc/cpuinfo")
    match = re.search(r"model name\s*: (.+)", read_text(cpu_info_path)) if cpu_info_path.exists() else None
    return {
        "processor": match[1] if match else platform.processor(),
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "threads": torch.get_num_threads(),
        "device": torch.cuda.get_device_name(encoder.device) if encoder.device.type == "cuda" else encoder.device.type,
        "precision": str(encoder.model.dtype).removeprefix("torch."),
    }


def measure_ecb(presets: Sequence[Preset], encoder: TransformerEncoder) -> Measurements:
    """Time the whole process of `cdecr resolve` on the test split of ECB+, against the pairwise baseline."""
    corpus_documents = read_ecb(CorpusDownloader(read_corpus_params("ecb").source, DOWNLOAD_DIRECTORY))["test"]
    collection = Collection.from_documents(corpus_documents)
    topic_ids = collection.documents.doc_id.str.split("_").str[0].to_numpy(int)
    sequences = baselines.build_pair_sequences(collection, topic_ids, encoder)
    token_counts = np.cumsum([len(sequence.token_ids) for sequence in sequences])
    sample = sequences[: np.searchsorted(token_counts, SAMPLE_BATCH_COUNT * encoder.batch_tokens)]

    def measure_baseline() -> float:
        _, seconds = measure_call(partial(baselines.run_pairwise_baseline, sample, encoder))
        return seconds * int(token_counts[-1]) / int(token_counts[len(sample) - 1])

    documents = randomize_ids(corpus_documents)
    for preset in presets:
        resolve = partial(resolve_records, build_records(documents), "--preset", preset)
        (mentions, usage), baseline_seconds = _run_between_references(resolve, measure_baseline)
        conll = score_mention_tables(build_label_table(documents), mentions).to_percentages()["conll"]
        ratios = {"baseline_seconds": round(baseline_seconds), "speedup": round(baseline_seconds / usage.seconds, 2)}
        yield preset, {**asdict(usage), **ratios, "conll": conll}


def measure_weeks(presets: Sequence[Preset], encoder: TransformerEncoder) -> Measurements:
    """Time and score a loaded `Resolver` without a cache on each test week."""
    for preset in presets:
        resolver = Resolver.load(preset=preset, cache=False)
        resolver.resolve([SHORT_ARTICLE, f"Update: {SHORT_ARTICLE}"])  # loads the lexicons and merges the adapters
        for week_name, articles in read_weeks("test").items():
            resolve = partial(measure_call, partial(resolver.resolve, build_raw_records(articles)))
            measure_pass = partial(_measure_encoder_pass, [article.text for article in articles], encoder)
            (result, seconds), pass_seconds = _run_between_references(resolve, measure_pass)
            yield f"{preset} {week_name}", _compare_times(seconds, pass_seconds) | score_week(articles, result.mentions)


def measure_sentence_clustering(encoder: TransformerEncoder) -> Measurements:
    """Time and score the clustering of sentence embeddings on each test week, at the best threshold for dev."""
    sentence_encoder = TransformerEncoder(encoder.config.model_copy(update={"name": baselines.SENTENCE_ENCODER}))

    def embed_week(articles: Sequence[Article]) -> tuple[Collection, Floats]:
        documents = [build_document(article, "entity", split_sentences) for article in articles]  # without the labels
        collection = Collection.from_documents(documents)
        return collection, baselines.embed_sentences(collection, sentence_encoder)

    def cluster_week(
        articles: Sequence[Article], collection: Collection, embeddings: Floats, min_cosine: float
    ) -> pd.DataFrame:
        article_by_id = {article.id: article for article in articles}
        sorted_articles = [article_by_id[doc_id] for doc_id in collection.documents.doc_id]
        [sentences] = restore_offsets([collection.sentences], sorted_articles)
        doc_ids = collection.documents.doc_id.to_numpy()[sentences.doc_index]
        return sentences.assign(doc_id=doc_ids, cluster_id=baselines.cluster_embeddings(embeddings, min_cosine))

    dev_weeks = [(articles, *embed_week(articles)) for articles in read_weeks("dev").values()]

    def score_dev(min_cosine: float) -> float:
        return mean(score_week(week[0], cluster_week(*week, min_cosine))["conll"] for week in dev_weeks)

    min_cosine = max(np.arange(0.2, 0.9, 0.05).round(2).tolist(), key=score_dev)

    def resolve_week(articles: Sequence[Article]) -> pd.DataFrame:
        return cluster_week(articles, *embed_week(articles), min_cosine)

    for week_name, articles in read_weeks("test").items():
        resolve = partial(measure_call, partial(resolve_week, articles))
        measure_pass = partial(_measure_encoder_pass, [article.text for article in articles], encoder)
        (mentions, seconds), pass_seconds = _run_between_references(resolve, measure_pass)
        scores = score_week(articles, mentions)
        yield week_name, _compare_times(seconds, pass_seconds) | scores | {"min_cosine": min_cosine}


def measure_sizes(
    csv_path: Path, article_counts: Sequence[int], presets: Sequence[Preset], encoder: TransformerEncoder
) -> Measurements:
    """Resolve the first `article_counts` articles of `csv_path` with a cold cache, then add the next few."""
    articles = pd.read_csv(csv_path, dtype=str)
    for preset in presets:
        for article_count in article_counts:
            texts = articles[NEWS_TEXT_COLUMN][:article_count].tolist()
            with TemporaryDirectory() as directory_name:
                input_path = Path(directory_name, "news.csv")
                options = ["--text-column", NEWS_TEXT_COLUMN, "--preset", preset]
                resolve = partial(resolve_file, input_path, input_path.parent, *options)
                articles[:article_count].to_csv(input_path, index=False)
                usage, pass_seconds = _run_between_references(resolve, partial(_measure_encoder_pass, texts, encoder))
                word_count = sum(len(text.split()) for text in texts)
                values = {"words": word_count, "microseconds_per_word": round(1e6 * usage.seconds / word_count)}
                yield f"{preset} {article_count}", values | asdict(usage) | _compare_times(usage.seconds, pass_seconds)

                added_articles = articles[article_count : article_count + ADDED_ARTICLE_COUNT]
                if len(added_articles) == ADDED_ARTICLE_COUNT:
                    added_articles.to_csv(input_path, index=False)
                    add_usage = add_file(input_path, input_path.parent, *options)
                    fraction = {"fraction_of_first_run": round(add_usage.seconds / usage.seconds, 3)}
                    yield f"{preset} {article_count} plus {ADDED_ARTICLE_COUNT}", asdict(add_usage) | fraction


def measure_startup(presets: Sequence[Preset]) -> Measurements:
    """Time the whole process of `cdecr resolve` on one short article, against a process that only imports torch."""
    import_seconds = min(measure_command(sys.executable, "-c", "import torch").seconds for _ in range(2))
    for preset in presets:
        _, usage = resolve_records([{"id": "a", "text": SHORT_ARTICLE}], "--preset", preset)
        yield preset, asdict(usage) | {"ratio_to_importing_torch": round(usage.seconds / import_seconds, 2)}


def measure_stages(corpus_name: str) -> Measurements:
    """Rerun each stage of `corpus_name` after `configure`, in the order of dvc.yaml. Each rewrites its outputs."""
    corpus_stages = list_stages(read_corpus_params(corpus_name).kind)
    for stage_name in yaml.safe_load(read_text(Path("dvc.yaml")))["stages"]:
        if stage_name in corpus_stages:
            usage = measure_command(sys.executable, "-m", "stages", stage_name, corpus_name)
            yield f"{stage_name}@{corpus_name}", asdict(usage)


def _run_between_references[Output](
    function: Callable[[], Output], measure_reference: Callable[[], float]
) -> tuple[Output, float]:
    """Return the output of `function`, and the mean of `measure_reference` before and after it, which offsets drift."""
    seconds_before = measure_reference()
    output = function()
    return output, (seconds_before + measure_reference()) / 2


def _measure_encoder_pass(texts: Sequence[str], encoder: TransformerEncoder) -> float:
    """Return the seconds of one pass of `encoder` over `texts`, extrapolated from their first tokens."""
    token_ids = [np.array(encoder.tokenizer([text])["input_ids"][0], int) for text in texts]
    all_ids = np.concatenate(token_ids)
    sample_ids = all_ids[: SAMPLE_BATCH_COUNT * baselines.get_batch_token_count(encoder)]
    _, seconds = measure_call(partial(baselines.run_encoder_pass, sample_ids, encoder))
    return seconds * len(all_ids) / len(sample_ids)


def _compare_times(seconds: float, pass_seconds: float) -> dict[str, float]:
    return {"seconds": round(seconds, 1), "encoder_passes": round(seconds / pass_seconds, 2)}


if __name__ == "__main__":
    main()
