import datetime

import pandas as pd
import pyarrow.parquet as pq
import pytest

from cdecr.data import schemas
from cdecr.data.parquet import iterate_row_groups, read_table, write_table
from cdecr.errors import TableError

TABLE = pd.DataFrame({"doc_index": [0, 1], "topic": [0, 0], "subtopic": [0, 0]})


@pytest.fixture
def path(tmp_path):
    write_table(TABLE, schemas.SUBTOPICS, tmp_path / "table.parquet")
    return tmp_path / "table.parquet"


def test_equal_tables_give_equal_bytes(path):
    expected = path.read_bytes()
    write_table(TABLE.set_axis([7, 3]).assign(extra="x"), schemas.SUBTOPICS, path)
    assert path.read_bytes() == expected


def test_file_has_split_and_index_columns(path):
    frame = pd.DataFrame({"type": ["name", "other"]}, index=[5, 9])
    write_table(frame, schemas.MENTION_TYPES, path, split="dev")
    expected = {"split": ["dev", "dev"], "mention_index": [0, 1], "type": ["name", "other"]}
    assert pd.read_parquet(path).to_dict("list") == expected
    pd.testing.assert_frame_equal(read_table(schemas.MENTION_TYPES, path), frame.reset_index(drop=True))


def test_user_column_named_split_is_kept(path):
    frame = schemas.RESULT_DOCUMENTS.build_frame([("a", "s1", None, None, "Text.")]).assign(split="mine")
    write_table(frame, schemas.RESULT_DOCUMENTS, path)
    assert read_table(schemas.RESULT_DOCUMENTS, path).split.tolist() == ["mine"]


def test_mixed_user_column_keeps_text(path):
    cells = [1, "A4", datetime.date(2031, 3, 4), ["é"], True]
    frame = schemas.RESULT_DOCUMENTS.build_frame([("a", "s1", None, None, "Text.")] * len(cells)).assign(page=cells)
    write_table(frame, schemas.RESULT_DOCUMENTS, path)
    assert read_table(schemas.RESULT_DOCUMENTS, path).page.tolist() == ["1", "A4", "2031-03-04", '["é"]', "true"]


def test_new_feature_column_is_stored(path):
    frame = schemas.PAIR_FEATURES.build_frame([(0, 1)]).assign(new_feature=pd.Series([0.5], dtype="float32"))
    write_table(frame, schemas.PAIR_FEATURES, path, split="train")
    pd.testing.assert_frame_equal(read_table(schemas.PAIR_FEATURES, path), frame)


def test_iterate_row_groups(path, monkeypatch):
    monkeypatch.setattr("cdecr.data.parquet.ROW_GROUP_BYTES", 12)
    write_table(TABLE, schemas.SUBTOPICS, path)
    assert [group.doc_index.tolist() for group in iterate_row_groups(schemas.SUBTOPICS, path)] == [[0], [1]]


def test_wrong_schema_is_rejected(path):
    with pytest.raises(TableError, match=r"not a coarse_scores table: it lacks first_mention_index \(int32\).*Delete"):
        read_table(schemas.COARSE_SCORES, path)


def test_unknown_format_version_is_rejected(path):
    pq.write_table(pq.read_table(path).replace_schema_metadata({"cdecr.version": "99"}), path)
    with pytest.raises(TableError, match="format version 99"):
        read_table(schemas.SUBTOPICS, path)


def test_truncated_or_missing_file_is_rejected(path):
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(TableError, match="corrupt"):
        read_table(schemas.SUBTOPICS, path)
    with pytest.raises(TableError, match="does not exist"):
        read_table(schemas.SUBTOPICS, path.with_name("other"))


def test_interrupted_write_keeps_previous_table(path, monkeypatch):
    def write_partially(table, temporary_path, **options):
        temporary_path.write_bytes(b"PAR1")
        raise KeyboardInterrupt

    monkeypatch.setattr(pq, "write_table", write_partially)
    with pytest.raises(KeyboardInterrupt):
        write_table(TABLE[:1], schemas.SUBTOPICS, path)
    assert list(path.parent.iterdir()) == [path]
    assert len(read_table(schemas.SUBTOPICS, path)) == 2
