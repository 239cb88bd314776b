import os

import pytest

from cdecr.io.documents.limits import MAX_BINARY_BYTES
from tests.io.helpers import assert_read_error

FILE_NAMES = ["a.html", "a.docx", "a.pdf", "a.rtf", "a.rss", "a.txt"]


@pytest.mark.parametrize("name", FILE_NAMES)
def test_oversized_file_raises(write_file, name):
    path = write_file(name, "")
    os.truncate(path, MAX_BINARY_BYTES + 1)  # a sparse file
    assert_read_error(path, "500,000,001 bytes, and the limit is")


@pytest.mark.parametrize("name", FILE_NAMES[:-1])
@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"])
def test_empty_or_binary_file_raises(write_file, name, content):
    assert_read_error(write_file(name, content), "")
