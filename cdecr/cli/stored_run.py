"""Uniform access to the stored tables of one collection, in a result or in a pipeline run."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from cdecr.config import ClusteringParams
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.run_layout import RunLayout
from cdecr.data.schemas import Schema
from cdecr.errors import InputError
from cdecr.runtime.files import read_text
lazy from cdecr.results.storage import read_result_table
lazy from cdecr.results.transaction import recover_result_directory


@dataclass(frozen=True)
class StoredRun:
    """One split of a pipeline run, or a result of `cdecr resolve` if `split` is None."""

    layout: RunLayout
    split: str | None

    @classmethod
    def from_directory(cls, directory: Path, split: str) -> StoredRun:
        """Return the result in `directory`, or else the `split` of the pipeline run in it."""
        recover_result_directory(directory)
        layout = RunLayout(directory)
        if layout.has_collection(None):
            return cls(layout, None)
        if layout.has_collection(split):
            return cls(layout, split)
        raise InputError(
            f"{directory} is neither a result nor a pipeline run with the split {split!r}. "
            "Pass the --out directory of cdecr resolve, or data/runs/CORPUS."
        )

    @classmethod
    def from_table_path(cls, path: Path) -> StoredRun | None:
        """Return the run that the indices in the table at `path` refer to, or None if the table is outside any run."""
        layout, split = RunLayout.from_table_path(path)
        recover_result_directory(layout.directory)
        return cls(layout, split) if layout.has_collection(split) else None

    @cached_property
    def collection(self) -> Collection:
        """The collection with its detected mentions, or with the input mentions if no stage has detected any."""
        if self.split is None or self._has_stage_output(schemas.MENTIONS):
            return self.layout.read_collection(self.split)
        return self.layout.read_input_collection(self.split)

    def read_table(self, schema: Schema) -> pd.DataFrame:
        """Read the intermediate table `schema`."""
        return self.layout.read_table(schema, self.split)

    def read_summaries(self) -> pd.DataFrame:
        """Read the table `SUMMARIES`, which is empty unless the bridges of a pipeline run are summaries."""
        if self._has_stage_output(schemas.SUMMARIES):
            return self.read_table(schemas.SUMMARIES)
        return schemas.SUMMARIES.build_frame()

    def read_unannotated_doc_ids(self) -> list[str]:
        """Return the ids of the documents whose mentions were detected."""
        if self.split is None:
            return list(self.read_table(schemas.UNANNOTATED_DOCUMENTS).doc_id)
        return list(self.collection.documents.doc_id[self.read_table(schemas.GROUPS).needs_detection])

    def read_clustering_params(self) -> ClusteringParams:
        """Return the params with which the mentions were clustered."""
        if self.split is None:
            return ClusteringParams(**self.read_table(schemas.CLUSTERING_PARAMS).iloc[0].dropna())
        return ClusteringParams.model_validate_json(read_text(self.layout.clustering_path))

    def find_mention(self, name: str) -> tuple[pd.Series, int]:
        """Return the row of an event mention, with its `cluster_id`, and its index in `collection`.

        Args:
            name: DOC_ID:MENTION_ID, or a MENTION_ID that only one document has.

        Raises:
            InputError: `name` does not match exactly one mention, or matches an entity mention.
        """
        if self.split is None:
            mentions = read_result_table(self.layout.directory, "mentions")
            documents = read_result_table(self.layout.directory, "documents")
        else:
            mentions = self.read_table(schemas.CLUSTERS)
            documents = self.collection.documents

        qualified_names = mentions.doc_id + ":" + mentions.mention_id
        matches = mentions[qualified_names == name]
        if matches.empty:
            matches = mentions[mentions.mention_id == name]
        if len(matches) != 1:
            examples = qualified_names[matches.index] if len(matches) else qualified_names
            example = f", such as {examples.iloc[0]}" if len(examples) else ""
            raise InputError(
                f"{self.layout.directory} has {len(matches)} mentions named {name}. Pass DOC_ID:MENTION_ID{example}."
            )
        mention = matches.iloc[0]
        if mention.get("kind") == "entity":
            raise InputError(f"{name} is an entity mention, and only events are explained. See entities.csv.")
        return mention, self._find_mention_index(mention, documents)

    def _find_mention_index(self, mention: pd.Series, documents: pd.DataFrame) -> int:
        """Match by text and span, because `collection` has only one of the `documents` that are exact duplicates."""
        text = documents.text[documents.doc_id == mention.doc_id].item()
        duplicate_doc_ids = documents.doc_id[documents.text == text]
        mentions = self.collection.mentions
        has_same_span = (mentions.start == mention.start) & (mentions.end == mention.end)
        candidates = mentions[mentions.doc_id.isin(duplicate_doc_ids) & has_same_span]
        has_same_doc_id = candidates.doc_id == mention.doc_id
        has_same_mention_id = candidates.mention_id == mention.mention_id
        priorities = 2 * has_same_doc_id + has_same_mention_id
        return int(priorities.idxmax())

    def _has_stage_output(self, schema: Schema) -> bool:
        """Return whether this is a pipeline run in which a stage has written the table `schema`."""
        return self.split is not None and self.layout.get_table_path(schema, self.split).exists()
