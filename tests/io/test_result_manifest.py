import pytest

from cdecr.errors import CdecrError
from cdecr.io.result_manifest import MANIFEST_NAME, read_manifest


@pytest.mark.parametrize("content", ["{", '{"files": {"../outside.csv": []}}'])
def test_read_manifest_rejects_invalid_content(write_file, tmp_path, content):
    write_file(MANIFEST_NAME, content)
    with pytest.raises(CdecrError, match=rf"Result directory '.*' is corrupt: {MANIFEST_NAME} is not a valid manifest"):
        read_manifest(tmp_path)
