import errno
import io
import tempfile

import numpy as np
import pytest

from cdecr.errors import CdecrError
from cdecr.runtime import spill
from cdecr.runtime.spill import SpilledMatrix, SpillFile


@pytest.fixture(autouse=True)
def spill_to_tmp_path(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(spill, "MAX_MEMORY_BYTES", 100)


@pytest.mark.parametrize(
    "rows", [slice(None), slice(2, 9), slice(0, 0), np.array([11, 0, 3, 3, 4])], ids=["all", "range", "none", "indices"]
)
@pytest.mark.parametrize("columns", [slice(None), slice(-3, None)], ids=["all", "last"])
def test_matrix_matches_array(tmp_path, rows, columns):
    expected = np.arange(12 * 7, dtype=np.float16).reshape(12, 7)
    segments = np.split(expected, [0, 3, 3, 4, 12])
    matrix = SpilledMatrix(len(segments))
    for index in (4, 0, 3, 5, 1, 2):
        matrix.write_segment(index, segments[index])
    assert matrix.shape == expected.shape
    np.testing.assert_array_equal(matrix[rows, columns], expected[rows, columns], strict=True)
    assert not list(tmp_path.iterdir())


def test_missing_directory_raises_only_for_large_content(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    file = SpillFile()
    file.write_array(np.zeros(2))
    with pytest.raises(CdecrError, match=r"missing: No such file or directory\. Set TMPDIR"):
        file.write_array(np.zeros(100))


def test_full_disk_raises_and_file_is_closed(monkeypatch):
    class FullFile(io.BytesIO):
        def write(self, _content):
            raise OSError(errno.ENOSPC, "No space left on device")

    full_file = FullFile()
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: full_file)
    with pytest.raises(CdecrError, match=r"No space left on device\. Set TMPDIR"):
        SpillFile().write_array(np.zeros(100))
    assert full_file.closed
