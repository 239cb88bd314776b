"""The corpus `news`: this project's standoff labels on articles from the collection of Baly et al. 2020."""

import datetime
import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

from cdecr.data.article import Article, Mention
from cdecr.data.document import SPLITS, Document
from cdecr.data.text_normalization import build_document
from cdecr.errors import InputError, format_validation_error
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.splits import Splits
from cdecr.runtime.files import read_text
lazy from cdecr.data.content_filter.filtering import filter_content

ARCHIVE_NAME = "archive.parquet"  # under CDECR_CORPORA, one table replaces the authors' file for each article
DOWNLOAD_THREADS = 8


class _Label(BaseModel):
    doc_id: str
    start: int
    end: int
    event: str


class _LabelFile(BaseModel):
    """The descriptions of the events are not read, so they cannot affect a model."""

    documents: list[str]
    mentions: list[_Label]


def read_news_articles(downloader: CorpusDownloader) -> dict[str, dict[str, list[Article]]]:
    """Return the labeled articles of `downloader` by split and by the name of their week or series.

    The label files are `SPLIT/*.json` in the directory that the manifest names as `labels`.
    """
    directory = downloader.manifest.labels
    if directory is None or not directory.is_dir():
        raise InputError(f"The manifest of `news` has labels={directory}. Expected the directory of its label files.")
    label_files = {
        path: _read_label_file(path) for split in SPLITS for path in sorted(directory.glob(f"{split}/*.json"))
    }
    records = _read_records(downloader, sorted({*labels.documents for labels in label_files.values()}))
    downloader.verify_checksum({doc_id: record["content_original"].encode() for doc_id, record in records.items()})
    splits: dict[str, dict[str, list[Article]]] = {split: {} for split in SPLITS}
    for path, labels in label_files.items():
        try:
            articles = [_build_article(records[doc_id], labels) for doc_id in labels.documents]
        except ValidationError as error:
            raise InputError(f"{path}: {format_validation_error(error)}. Correct that label.") from error
        splits[path.parent.name][path.stem] = articles
    return splits


def read_news(downloader: CorpusDownloader) -> Splits:
    """Return the documents of `downloader`, preprocessed as by `cdecr resolve`. Each label file is a group."""
    return {
        split: [*_build_group_documents(group, articles) for group, articles in articles_by_group.items()]
        for split, articles_by_group in read_news_articles(downloader).items()
    }


def _read_label_file(path: Path) -> _LabelFile:
    try:
        return _LabelFile.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(f"{path}: {format_validation_error(error)}. Correct the label file.") from error


def _read_records(downloader: CorpusDownloader, doc_ids: Sequence[str]) -> dict[str, dict[str, str]]:
    if downloader.is_local:
        table = pd.read_parquet(BytesIO(downloader.read_file(ARCHIVE_NAME)))
        return {record["ID"]: record for record in table[table.ID.isin(doc_ids)].to_dict("records")}
    with ThreadPoolExecutor(DOWNLOAD_THREADS) as executor:
        contents = list(executor.map(downloader.read_file, [f"{doc_id}.json" for doc_id in doc_ids]))
    try:
        return dict(zip(doc_ids, map(json.loads, contents), strict=True))
    except ValueError as error:
        raise downloader.make_corruption_error("an article is not valid JSON") from error


def _build_article(record: Mapping[str, str], labels: _LabelFile) -> Article:
    article_labels = (label for label in labels.mentions if label.doc_id == record["ID"])
    return Article(
        id=record["ID"],
        text=record["content_original"],
        title=record["title"],
        date=datetime.date.fromisoformat(record["date"]),
        mentions=[
            Mention(id=f"g{number}", start=label.start, end=label.end, cluster=label.event)
            for number, label in enumerate(article_labels, 1)
        ],
    )


def _build_group_documents(group: str, articles: Sequence[Article]) -> list[Document]:
    """An article or an event key can occur in two groups, so both get `group` as a prefix."""
    documents = []
    for article in articles:
        document = build_document(article)
        mentions = [replace(mention, cluster=f"{group}/{mention.cluster}") for mention in document.mentions]
        doc_id = f"{group}/{article.id}"
        documents.append(replace(document, id=doc_id, mentions=mentions, annotated_spans=(), group=group))
    content = filter_content(documents, {document.id for document in documents})
    filtered_by_id = {document.id: document for document in content.documents}
    return [replace(filtered_by_id.get(document.id, document), needs_detection=True) for document in documents]
