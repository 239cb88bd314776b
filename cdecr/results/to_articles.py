"""Conversion of a result to articles whose mentions have clusters, which every output format accepts."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cdecr.data import schemas
from cdecr.data.article import Article
from cdecr.data.run_layout import INTERMEDIATE_DIRECTORY, RunLayout
from cdecr.io.readers import InputOptions, read_inputs
from cdecr.io.records import check_unique_ids, make_article
from cdecr.io.result_manifest import MANIFEST_NAME, read_manifest
from cdecr.results.result import Result
from cdecr.results.storage import read_result

_ANNOTATION_FIELDS = {"token_spans", "sentence_annotations", "discourse_tree"}


def build_input_annotations(articles: Sequence[Article]) -> pd.DataFrame:
    """Return a table `INPUT_ANNOTATIONS` with the tokens, sentence ids, trees, mention parts and heads of `articles`.

    No other table of a result stores these. An article that has none of them gets no row.
    """
    rows = []
    for article in articles:
        annotations = article.model_dump(include=_ANNOTATION_FIELDS, exclude_none=True)
        parts_by_mention_id = {mention.id: mention.parts for mention in article.mentions or () if mention.parts}
        heads_by_mention_id = {mention.id: mention.head_span for mention in article.mentions or () if mention.head_span}
        if heads_by_mention_id:
            annotations["heads"] = heads_by_mention_id
        if annotations or parts_by_mention_id:
            rows.append((article.id, json.dumps(annotations | {"parts": parts_by_mention_id})))
    return schemas.INPUT_ANNOTATIONS.build_frame(rows)


def convert_to_articles(result: Result, input_annotations: pd.DataFrame) -> list[Article]:
    """Return an article for each document of `result`, with its mentions and its row of `input_annotations`."""
    mention_table = result.mentions.rename(columns={"mention_id": "id", "cluster_id": "cluster"})
    mention_records = mention_table[["id", "start", "end", "kind", "cluster"]].to_dict("records")
    mention_indices_by_doc_id = result.mentions.groupby("doc_id").indices
    json_by_doc_id = dict(zip(input_annotations.doc_id, input_annotations.json, strict=True))

    articles = []
    for columns in result.documents.to_dict("records"):
        doc_id = columns.pop("doc_id")
        fields = json.loads(json_by_doc_id.get(doc_id, "{}"))
        parts_by_mention_id = fields.pop("parts", {})
        heads_by_mention_id = fields.pop("heads", {})
        fields |= {name: columns.pop(name) for name in ("text", "title", "date")}
        records = [mention_records[index] for index in mention_indices_by_doc_id.get(doc_id, ())]
        fields["id"] = doc_id
        for record in records:
            record["parts"] = parts_by_mention_id.get(record["id"])
            record["head_span"] = heads_by_mention_id.get(record["id"])
        fields["mentions"] = records
        articles.append(make_article(f"document {doc_id}", fields, columns))
    return articles


def read_inputs_or_results(paths: Sequence[Path], options: InputOptions) -> list[Article]:
    """Return the articles of `paths`, as `read_inputs` does, followed by those of the result directories among them."""
    result_directories = [path for path in paths if (path / MANIFEST_NAME).exists()]
    input_paths = [path for path in paths if path not in result_directories]
    located_articles = [("another input", article) for article in read_inputs(input_paths, options)]
    for directory in result_directories:
        articles = convert_to_articles(read_result(directory), read_input_annotations(directory))
        located_articles += [(str(directory), article) for article in articles]
    return check_unique_ids(located_articles)


def read_input_annotations(directory: Path) -> pd.DataFrame:
    """Return that table of the result in `directory`. It is empty if the result was saved without `steps`."""
    if any(path.startswith(f"{INTERMEDIATE_DIRECTORY}/") for path in read_manifest(directory).files):
        return RunLayout(directory).read_table(schemas.INPUT_ANNOTATIONS, None)
    return schemas.INPUT_ANNOTATIONS.build_frame()
