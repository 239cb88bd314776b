"""Where the tables and weights of a pipeline run, or the intermediate tables of a result, are stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cdecr import migrations
from cdecr.data import parquet, schemas
from cdecr.data.collection import Collection
from cdecr.data.schemas import Schema

DETECTED_SPLIT = "test-detected"  # the test documents, with detected mentions instead of the input mentions
INTERMEDIATE_DIRECTORY = "steps"

_COLLECTION_DIRECTORY = "collection"
_COLLECTION_TABLES = ("documents", "sentences", "input_mentions", "groups")


@dataclass(frozen=True)
class RunLayout:
    """The files in `directory`. A `split` of None addresses a result, and any other a run in data/runs."""

    directory: Path

    @classmethod
    def from_table_path(cls, path: Path) -> tuple[RunLayout, str | None]:
        """Return the layout and the split for which `get_table_path` gives `path`."""
        parent = path.absolute().parent
        if parent.name == INTERMEDIATE_DIRECTORY:
            return cls(parent.parent), None
        if parent.parent.name == _COLLECTION_DIRECTORY:
            return cls(parent.parent.parent), parent.name
        return cls(parent.parent), path.stem

    @property
    def clustering_path(self) -> Path:
        """The JSON file of the clustering params that the grid search selected."""
        return self.directory / "clustering.json"

    @property
    def model_directory(self) -> Path:
        return self.directory / "model"

    def get_weights_path(self, name: str) -> Path:
        """Return the path of the weights of the module `name`, such as `parser`."""
        return self.directory / name / "weights.safetensors"

    def get_table_path(self, schema: Schema, split: str | None) -> Path:
        """Return the path of the table `schema` of `split`."""
        if split is None:
            return self.directory / INTERMEDIATE_DIRECTORY / f"{schema.name}.parquet"
        if schema.name in _COLLECTION_TABLES:
            return self.directory / _COLLECTION_DIRECTORY / split / f"{schema.name}.parquet"
        return self.directory / schema.name / f"{split}.parquet"

    def get_version_1_table_path(self, schema: Schema) -> Path:
        """Return the path of the intermediate table `schema` in a result of format version 1."""
        return self.get_table_path(schema, None).with_stem(migrations.get_version_1_table_name(schema.name))

    def list_table_paths(self, split: str) -> list[Path]:
        """Return the paths of all stored tables of `split`."""
        patterns = (f"{_COLLECTION_DIRECTORY}/{split}/*.parquet", f"*/{split}.parquet")
        return sorted(path for pattern in patterns for path in self.directory.glob(pattern))

    def has_collection(self, split: str | None) -> bool:
        """Return whether the documents of `split` are stored."""
        return self.get_table_path(schemas.DOCUMENTS, split).exists()

    def read_table(self, schema: Schema, split: str | None) -> pd.DataFrame:
        """Read the table `schema` of `split`."""
        path = self.get_table_path(schema, split)
        if split is None and not path.exists():
            version_1_path = self.get_version_1_table_path(schema)
            if version_1_path.exists():
                path = version_1_path
            elif schema.name in migrations.OPTIONAL_VERSION_1_TABLES:
                return schema.build_frame()
        return parquet.read_table(schema, path)

    def iterate_row_groups(self, schema: Schema, split: str) -> Iterator[pd.DataFrame]:
        """Read the table `schema` of `split`, one row group at a time."""
        return parquet.iterate_row_groups(schema, self.get_table_path(schema, split))

    def write_table(self, schema: Schema, split: str, frame: pd.DataFrame) -> None:
        """Write `frame` as the table `schema` of `split`."""
        parquet.write_table(frame, schema, self.get_table_path(schema, split), split=split)

    def read_collection(self, split: str | None) -> Collection:
        """Read the collection of `split`, with its input mentions and its detected ones."""
        return self._read_collection(split, schemas.MENTIONS)

    def read_input_collection(self, split: str) -> Collection:
        """Read the collection of `split` as `write_collection` wrote it."""
        return self._read_collection(split, schemas.INPUT_MENTIONS)

    def write_collection(self, split: str, collection: Collection) -> None:
        """Write the documents, sentences and input mentions of `collection` as those of `split`."""
        self.write_table(schemas.DOCUMENTS, split, collection.documents)
        self.write_table(schemas.SENTENCES, split, collection.sentences)
        self.write_table(schemas.INPUT_MENTIONS, split, collection.mentions)

    def _read_collection(self, split: str | None, mention_schema: Schema) -> Collection:
        return Collection(
            self.read_table(schemas.DOCUMENTS, split),
            self.read_table(schemas.SENTENCES, split),
            self.read_table(mention_schema, split),
        )
