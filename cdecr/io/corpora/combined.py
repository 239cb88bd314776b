"""Combined corpora: several corpora in one directory, which train the pretrained models."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path

from cdecr.data.document import SPLITS, Document, DocumentMention
from cdecr.errors import InputError
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.ecb import read_ecb
from cdecr.io.corpora.gum import get_genre, read_ontogum
from cdecr.io.corpora.gvc import read_gvc
from cdecr.io.corpora.jsonl import read_jsonl_corpus
from cdecr.io.corpora.litbank import read_litbank
from cdecr.io.corpora.news import read_news
from cdecr.io.corpora.splits import Splits
from cdecr.io.corpora.wec import read_wec

PUBLIC_EVENT_READERS: dict[str, Callable[[CorpusDownloader], Splits]] = {
    "ecb": read_ecb,
    "gvc": read_gvc,
    "news": read_news,
    "wec": read_wec,
}


def read_combined_events(directory: Path, download_directory: Path) -> Splits:
    """Concatenate the event corpora in `directory`.

    These are its subdirectories of JSON Lines, and a manifest NAME.json for any NAME in `PUBLIC_EVENT_READERS`.
    """
    corpora = {path.name: read_jsonl_corpus(path) for path in sorted(directory.glob("[!.]*/"))}
    for name, read_corpus in PUBLIC_EVENT_READERS.items():
        manifest_path = directory / f"{name}.json"
        if manifest_path.exists():
            corpora[manifest_path.name] = read_corpus(CorpusDownloader(manifest_path, download_directory))
    if not corpora:
        raise InputError(f"{directory} contains no corpus. Add ecb.json, gvc.json or a subdirectory with train.jsonl.")
    if gvc := corpora.get("gvc.json"):
        # GVC annotates only gun violence, so it would train the trigger detector to miss other events.
        for split in SPLITS:
            gvc[split] = [replace(document, annotated_spans=()) for document in gvc[split]]
    return {
        split: [_add_prefix(document, name) for name, corpus in corpora.items() for document in corpus[split]]
        for split in SPLITS
    }


def _add_prefix(document: Document, corpus_name: str) -> Document:
    """Make the ids, clusters, topics and groups of different corpora distinct."""
    return replace(
        document,
        id=f"{corpus_name}/{document.id}",
        mentions=_add_cluster_prefix(document.mentions, corpus_name),
        entities=_add_cluster_prefix(document.entities, corpus_name),
        topic=document.topic and f"{corpus_name}/{document.topic}",
        group=f"{corpus_name}/{document.group}".removesuffix("/"),
    )


def _add_cluster_prefix(mentions: Iterable[DocumentMention], corpus_name: str) -> list[DocumentMention]:
    return [replace(mention, cluster=mention.cluster and f"{corpus_name}/{mention.cluster}") for mention in mentions]


def read_combined_entities(directory: Path, download_directory: Path, genres: Collection[str] | None) -> Splits:
    """Concatenate LitBank and the `genres` of OntoGUM, given by litbank.json and gum.json in `directory`.

    The documents resemble users' input. They have neither speakers nor gold trees. Users may or may not give
    singletons, so every second document of GUM gets its unannotated noun phrases as singletons.
    """
    litbank = read_litbank(CorpusDownloader(directory / "litbank.json", download_directory), [0])[0]
    gum_downloader = CorpusDownloader(directory / "gum.json", download_directory)
    without_singletons = read_ontogum(gum_downloader, genres)
    with_singletons = read_ontogum(gum_downloader, genres, add_singletons=True)
    splits = {}
    for split in SPLITS:
        documents = list(litbank[split])
        for index, variants in enumerate(zip(without_singletons[split], with_singletons[split], strict=True)):
            document = variants[index % 2]
            if genres is None or get_genre(document.id) in genres:
                documents.append(document)
        splits[split] = [replace(document, speakers=(), gold_tree=None) for document in documents]
    return splits
