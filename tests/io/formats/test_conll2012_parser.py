from pathlib import Path

import pytest

from cdecr.errors import InputError
from cdecr.io.formats.conll2012_parser import parse_conll


def parse_bracket_column(cells):
    """Parse a document with one token for each of the space-separated `cells`."""
    lines = ["#begin document (d); part 000", *(f"d 0 word {cell}" for cell in cells.split()), "", "#end document"]
    return parse_conll("\r\n".join(lines), Path("f.conll"))


def test_parse_nested_mentions():
    [document] = parse_bracket_column("(1|(1 (2) 1) -  (3(4) 3)1)")
    assert document.mentions == [(0, 5, "1"), (0, 2, "1"), (1, 1, "2"), (4, 5, "3"), (4, 4, "4")]


@pytest.mark.parametrize(
    ("cells", "pattern"),
    [("- (1 -", r"line 3: '\(1' is never closed"), ("1)", r"line 2: '1\)' closes no"), ("()", "line 2: cannot parse")],
)
def test_bracket_error_has_line_number(cells, pattern):
    with pytest.raises(InputError, match=f"f.conll, {pattern}"):
        parse_bracket_column(cells)


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("", "no '#begin document'"),
        ("word -", "outside a document"),
        ("#begin document a\nword -", "no '#end document'"),
        ("#begin document a\n#begin document b", "must alternate"),
    ],
)
def test_invalid_document_boundaries_raise(text, pattern):
    with pytest.raises(InputError, match=pattern):
        parse_conll(text, Path("f.conll"))
