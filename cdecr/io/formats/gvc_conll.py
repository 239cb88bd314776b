"""The CoNLL dialect of the Gun Violence Corpus (GVC; Vossen et al. 2018)."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from cdecr.errors import InputError
from cdecr.io.formats.conll2012_parser import ConllDocument
from cdecr.io.formats.token_layout import LayoutSentence, TokenLayout

_LINE_BREAK_TOKEN = "NEWLINE"


class _GvcRow(NamedTuple):
    token_id: str  # such as `DOC.b2.7`: document DOC, sentence b2, token 7
    word: str
    section: str  # DCT (document creation time), TITLE or BODY
    brackets: str


def is_gvc(conll: ConllDocument) -> bool:
    """Return whether the first row of `conll` is GVC's document creation time."""
    return bool(conll.lines) and conll.lines[0].split("\t")[2:3] == ["DCT"]


def parse_gvc_layout(conll: ConllDocument, path: Path) -> TokenLayout:
    """Return the layout of the GVC document `conll`, whose first row has the date. Errors name `path`."""
    rows = [_parse_row(line, number, path) for number, line in zip(conll.line_numbers, conll.lines, strict=True)]
    sentences: list[LayoutSentence] = []
    paragraph_starts = set()
    for _, group in groupby(range(1, len(rows)), key=lambda index: rows[index].token_id.split(".")[1]):
        row_indices = list(group)
        first_row = rows[row_indices[0]]
        previous_row = rows[row_indices[0] - 1]
        if _LINE_BREAK_TOKEN in (first_row.word, previous_row.word) or previous_row.section == "TITLE":
            paragraph_starts.add(len(sentences))
        token_indices = [index for index in row_indices if rows[index].word != _LINE_BREAK_TOKEN]
        if token_indices:
            sentences.append(LayoutSentence(token_indices, [rows[index].word for index in token_indices]))
    doc_id = rows[0].token_id.split(".")[0]
    return TokenLayout(doc_id, sentences, frozenset(paragraph_starts), date=rows[0].word)


def _parse_row(line: str, line_number: int, path: Path) -> _GvcRow:
    cells = line.split("\t")
    if len(cells) != 4 or "." not in cells[0] or not cells[1].strip():
        raise InputError(
            f"{path}, line {line_number}: invalid GVC row. "
            "Write four tab-separated columns: token id, word, section and brackets."
        )
    return _GvcRow(*cells)
