"""Detection of the column layout of a CoNLL coreference file, in which only the last column has a fixed meaning."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cdecr.errors import InputError
from cdecr.io.formats.conll2012_parser import ConllDocument, is_coreference_cell

STANDARD_WORD_COLUMN = 3

_STANDARD_WIDTH = 12  # CoNLL-2012 without predicate columns
_CROSS_DOCUMENT_WIDTH = 8  # topic, subtopic, document, sentence number, token number, word, flag and brackets
_INTEGER = r"\d{1,18}"
_IDENTIFIER = r".*\d.*"
_PLACEHOLDER = r"[-_*]+|\[WORD\]"
_TAG = (
    r"CC|CD|DT|EX|FW|IN|JJ[RS]?|LS|MD|NNP?S?|PDT|POS|PRP\$?|RB[RS]?|RP|SYM|TO|UH|VB[DGNPZ]?|WDT|WP\$?|WRB"
    r"|AD[JPV]|AUX|[CS]CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|VERB|O|[BI]-[A-Z]+|True|False|\S*\*\)*"
)
_FIX = "Write the columns of CoNLL-2012 (document, part, token number, word, ..., brackets), or only word and brackets."


@dataclass(frozen=True)
class ColumnLayout:
    """The 0-based columns of a file's token rows.

    Attributes:
        document_column: The column that names the documents within one `#begin document`.
        sentence_key_columns: A new sentence starts where the value of any of these changes.
        separator: A tab, or None for any whitespace.
    """

    word_column: int
    document_column: int | None
    sentence_key_columns: tuple[int, ...]
    separator: str | None
    is_cross_document: bool = False  # the eight-column layout

    def split_rows(self, conll: ConllDocument) -> list[list[str]]:
        """Return the cells of each token of `conll`."""
        return [_split_line(line, self.separator) for line in conll.lines]


def detect_column_layout(documents: Sequence[ConllDocument], path: Path) -> ColumnLayout:
    """Return the layout that all of `documents` share. Errors name `path`.

    Raises:
        InputError: No column has words, the last has no coreference, or the rows have different layouts.
    """
    lines = [*conll.lines for conll in documents]
    if not lines:
        return ColumnLayout(STANDARD_WORD_COLUMN, None, (), None)
    separator = _detect_separator(lines)
    table = _TokenTable([_split_line(line, separator) for line in lines], documents, path)
    table.validate_last_column()

    if table.is_cross_document():
        table.validate_width()
        return ColumnLayout(5, 2, (2, 3), separator, is_cross_document=True)
    if table.is_standard():
        word_column = STANDARD_WORD_COLUMN
        document_columns = [0]
    else:
        table.validate_width()
        word_column = table.find_word_column()
        document_columns = [column for column in range(word_column) if not table.is_full_match(column, _INTEGER)]
    table.validate_word_column(word_column)
    key_columns = tuple(filter(table.is_constant_in_sentences, range(word_column)))
    document_column = max(set(document_columns) & set(key_columns), default=None)
    return ColumnLayout(word_column, document_column, key_columns, separator)


def _split_line(line: str, separator: str | None) -> list[str]:
    return [cell.strip() for cell in line.split(separator)]


def _detect_separator(lines: Sequence[str]) -> str | None:
    """Return a tab if tabs alone delimit the columns of `lines`, so that a word may be blank or contain a space."""
    if len({line.count("\t") for line in lines}) > 1:
        return None
    agreeing_count = sum(line.count("\t") + 1 == len(line.split()) for line in lines)
    return "\t" if 2 * agreeing_count >= len(lines) else None


class _TokenTable:
    """The token rows of a file, with predicates over their columns."""

    def __init__(self, rows: Sequence[list[str]], documents: Sequence[ConllDocument], path: Path) -> None:
        self.rows = rows
        self.path = path
        self.line_numbers = [*conll.line_numbers for conll in documents]
        self.width = min(map(len, rows))
        self.adjacent_rows = [
            (rows[index - 1], rows[index])
            for index in range(1, len(rows))
            if self.line_numbers[index] == self.line_numbers[index - 1] + 1
        ]

    def is_full_match(self, column: int, pattern: str) -> bool:
        return all(re.fullmatch(pattern, cell) for cell in {row[column] for row in self.rows})

    def is_constant_in_sentences(self, column: int) -> bool:
        """Return whether most adjacent rows have equal values in `column`. A file may omit its blank lines."""
        equal_count = sum(previous[column] == row[column] for previous, row in self.adjacent_rows)
        return 2 * equal_count > len(self.adjacent_rows) or not self.adjacent_rows

    def is_token_number(self, column: int) -> bool:
        if not self.is_full_match(column, _INTEGER):
            return False
        increment_count = sum(int(previous[column]) + 1 == int(row[column]) for previous, row in self.adjacent_rows)
        return 2 * increment_count >= len(self.adjacent_rows)

    def is_cross_document(self) -> bool:
        return (
            self.width == _CROSS_DOCUMENT_WIDTH and self.is_full_match(3, _INTEGER) and self.is_full_match(4, _INTEGER)
        )

    def is_standard(self) -> bool:
        """Return whether the rows start with CoNLL-2012's document, part, token number and word."""
        if self.width <= STANDARD_WORD_COLUMN + 1 or not (self.is_full_match(1, _INTEGER) and self.is_token_number(2)):
            return False
        return self.width >= _STANDARD_WIDTH or not self.is_full_match(STANDARD_WORD_COLUMN, _INTEGER)

    def find_word_column(self) -> int:
        """Return the first column without numbers, ids or document names. After token numbers, skip only numbers."""
        has_token_number = False
        for column in range(self.width - 2):
            if self.is_full_match(column, _INTEGER):
                has_token_number |= bool(self.adjacent_rows) and self.is_token_number(column)
            elif has_token_number or not (self.is_full_match(column, _IDENTIFIER) or self._is_repetitive(column)):
                return column
            elif self._has_multiword_ranges(column):
                cause = f"column {column + 1} has the ids of CoNLL-U's multiword tokens or empty nodes"
                raise self._make_error(0, cause, "Remove those rows, or save the file as CorefUD CoNLL-U.")
        return self.width - 2

    def validate_last_column(self) -> None:
        for index, row in enumerate(self.rows):
            if len(row) < 2:
                raise self._make_error(index, "too few columns", "Write at least a word and its brackets.")
            if not is_coreference_cell(row[-1]):
                cause = f"the last column has {row[-1][:40]!r}, which is not coreference"
                raise self._make_error(index, cause, "Write (1), (1, 1) or - there.")

    def validate_width(self) -> None:
        """Reject rows of different widths, unless they are wide enough to end in a column for each predicate."""
        [(expected_width, _)] = Counter(map(len, self.rows)).most_common(1)
        for index, row in enumerate(self.rows):
            if len(row) != expected_width and self.width < _STANDARD_WIDTH:
                cause = f"the row has {len(row)} columns, and most rows have {expected_width}"
                raise self._make_error(index, cause, "Give all rows the same columns, separated by tabs.")

    def validate_word_column(self, column: int) -> None:
        """Reject a `column` without words. In a full CoNLL-2012 row, only the mask of skeleton files is not a word."""
        if self.width >= _STANDARD_WIDTH and self.is_standard() and not self.is_full_match(column, r"\[WORD\]"):
            return
        tag_count = sum(bool(re.fullmatch(_TAG, row[column])) for row in self.rows)
        if self.is_full_match(column, _PLACEHOLDER):
            content = "placeholders"
        elif self.is_full_match(column, rf"{_INTEGER}|(?=.*\d).*_.*|\d+[-.:]\d+"):
            content = "numbers or ids"
        elif len(self.rows) > 2 and self._is_repetitive(column):
            content = "repeated values"
        elif 2 * tag_count > len(self.rows):
            content = "tags"
        else:
            return
        example = self.rows[0][column][:40]
        cause = f"unknown column layout: expected words in column {column + 1}, which has {content} such as {example!r}"
        raise self._make_error(0, cause, _FIX)

    def _is_repetitive(self, column: int) -> bool:
        if self.adjacent_rows:
            return self.is_constant_in_sentences(column)
        return len(self.rows) > 1 and len({row[column] for row in self.rows}) == 1

    def _has_multiword_ranges(self, column: int) -> bool:
        return self.is_full_match(column, r"\d+([-.]\d+)?") and any(row[column].isdigit() for row in self.rows)

    def _make_error(self, row_index: int, cause: str, fix: str) -> InputError:
        return InputError(f"{self.path}, line {self.line_numbers[row_index]}: {cause}. {fix}")
