"""Reading and writing Parquet files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cdecr.data.schemas import EMBEDDING, Schema
from cdecr.errors import TableError
from cdecr.migrations import FORMAT_VERSION, migrate_any_table, migrate_table
from cdecr.runtime.files import open_atomic_path

SPLIT_COLUMN = "split"
ROW_GROUP_BYTES = 2**24  # Parquet needs ten times a row group's size to write or read its embeddings

_SPLIT_METADATA_KEY = b"cdecr.split"  # tells our column `split` from a user's
_RERUN_ADVICE = "Delete it and run the pipeline again."


def write_table(frame: pd.DataFrame, schema: Schema, path: Path, *, split: str | None = None) -> None:
    """Write `frame` to `path` atomically. Equal tables give equal bytes, which spares later stages.

    The file starts with the keys that are implicit in memory: `split`, if one is given, and the schema's index column.
    """
    columns: dict[str, pa.Array | pa.ChunkedArray] = {}
    metadata = dict(schema.arrow.metadata)
    if split is not None:
        columns[SPLIT_COLUMN] = pa.repeat(split, len(frame))
        metadata[_SPLIT_METADATA_KEY] = split.encode()
    if schema.index_column is not None:
        columns[schema.index_column] = pa.array(np.arange(len(frame), dtype=np.int32))
    columns |= zip(schema.columns, schema.to_arrow(frame).columns, strict=True)
    if schema.is_extensible:
        columns |= {name: _convert_extra_column(frame[name]) for name in frame.columns.drop(list(schema.columns))}
    table = pa.table(columns, metadata=metadata)

    rows_per_group = max(1, len(table) * ROW_GROUP_BYTES // max(table.nbytes, 1))
    has_embeddings = any(data_type in (EMBEDDING, pa.binary()) for data_type in schema.columns.values())
    with open_atomic_path(path) as temporary_path:
        pq.write_table(
            table,
            temporary_path,
            row_group_size=rows_per_group,
            use_dictionary=[SPLIT_COLUMN],
            compression="none" if has_embeddings else "zstd",  # embeddings would shrink by less than a tenth
            write_statistics=not has_embeddings,  # they take a third of the time
            write_page_checksum=True,
        )


def read_table(schema: Schema, path: Path) -> pd.DataFrame:
    """Read what `write_table` wrote to `path`, in any released format version, and check it against `schema`."""
    return _convert_to_frame(_read_file(path), schema, path)


def iterate_row_groups(schema: Schema, path: Path) -> Iterator[pd.DataFrame]:
    """Like `read_table`, one row group at a time."""
    with _open_file(path) as file:
        for index in range(file.num_row_groups):
            yield _convert_to_frame(file.read_row_group(index), schema, path)


def read_any_table(path: Path) -> pd.DataFrame:
    """Read all columns of `path`, which another program may have written. An old table of ours is migrated."""
    return migrate_any_table(_read_file(path)).to_pandas()


def read_any_rows(path: Path) -> tuple[list[str], list[tuple[object, ...]]]:
    """Return the column names of the Parquet file `path` and its rows as Python values, without an unnamed index."""
    table = _read_file(path)
    table = table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")])
    try:
        return table.column_names, list(zip(*(column.to_pylist() for column in table.columns), strict=True))
    except (pa.ArrowException, OverflowError, ValueError) as error:
        raise TableError(f"{path} has a value that cannot be read ({error}). Write the file again.") from error


def _convert_extra_column(values: pd.Series) -> pa.Array:
    """Keep the type of `values` if they have one that Parquet can store, and else convert each to text."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
        return pa.array(values, from_pandas=True)
    value_types = set(map(type, values.dropna()))
    if len(value_types) <= 1 or value_types == {int, float}:
        with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
            column = pa.array(values, from_pandas=True)
            pq.write_table(pa.table({"trial": column[:0]}), pa.BufferOutputStream())
            return column
    texts = (_format_value(value).encode(errors="backslashreplace") for value in values)
    is_missing = values.isna()
    return pa.array([None if missing else text for text, missing in zip(texts, is_missing, strict=True)], pa.string())


def _format_value(value: object) -> str:
    """Return a container or a boolean as JSON, and any other `value`, such as a string, without quotes."""
    if isinstance(value, dict | list | tuple | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _convert_to_frame(table: pa.Table, schema: Schema, path: Path) -> pd.DataFrame:
    table = schema.add_optional_arrow_columns(migrate_table(table, schema.name))
    metadata = table.schema.metadata or {}
    stored_types = dict(zip(table.schema.names, table.schema.types, strict=True))
    missing = [f"{name} ({type_})" for name, type_ in schema.columns.items() if stored_types.get(name) != type_]
    if missing:
        raise TableError(f"{path} is not a {schema.name} table: it lacks {', '.join(missing)}. {_RERUN_ADVICE}")
    version = metadata.get(b"cdecr.version", b"none").decode()
    if version != str(FORMAT_VERSION):
        raise TableError(f"{path} has format version {version}; expected 1 to {FORMAT_VERSION}. {_RERUN_ADVICE}")
    implicit_keys = [schema.index_column, SPLIT_COLUMN if _SPLIT_METADATA_KEY in metadata else None]
    table = table.drop_columns([name for name in implicit_keys if name in stored_types])
    return table.to_pandas(integer_object_nulls=True)


def _read_file(path: Path) -> pa.Table:
    with _open_file(path) as file:
        return file.read()


@contextmanager
def _open_file(path: Path) -> Iterator[pq.ParquetFile]:
    if not path.is_file():
        raise TableError(f"{path} does not exist. Run the stage that writes it.")
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise TableError(f"{path} is corrupt or is not Parquet. Write the file again.") from error
