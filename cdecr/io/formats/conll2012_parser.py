"""A parser of CoNLL-2012 coreference files, which have one token per line and brackets in the last column."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cdecr.errors import InputError
from cdecr.runtime.files import enumerate_lines

_DOCUMENT_BOUNDARY = re.compile(r"#\s*(begin|end)\s+document\s*(.*)", re.IGNORECASE)
_BRACKET = re.compile(r"\(([^()|]+)(\))?|([^()|]+)\)")  # groups: opened cluster, immediate `)`, closed cluster
_BRACKET_CELL = re.compile(rf"[-_*]|(?:\|?(?>{_BRACKET.pattern}))+|\|?[^()|]+")
_COREFERENCE_CELL = re.compile(r"[-_*O0]|(?=.*[()])[^*]+")  # an asterisk marks a parse, entity or argument bracket
_KEY_VALUE_COMMENT = re.compile(r"# ?[\w.:]+(?: id)? = ")

type TokenMention = tuple[int, int, str]  # the first token index, the last token index (inclusive) and the cluster


@dataclass(frozen=True)
class ConllDocument:
    """The content between `#begin document NAME` and `#end document`."""

    name: str  # may be empty
    lines: list[str]  # one per token
    line_numbers: list[int]  # of `lines` in the file; a gap is a sentence boundary
    mentions: list[TokenMention]  # in the order of their opening brackets


def has_document_boundary(text: str) -> bool:
    """Return whether `text` has a `#begin document` or `#end document` line."""
    return any(_DOCUMENT_BOUNDARY.fullmatch(line.strip()) for _, line in enumerate_lines(text))


def is_coreference_cell(cell: str) -> bool:
    """Return whether `cell` has coreference brackets, or a placeholder for none."""
    return bool(_COREFERENCE_CELL.fullmatch(cell) and _BRACKET_CELL.fullmatch(cell))


def parse_conll(text: str, path: Path) -> list[ConllDocument]:
    """Parse all documents in `text`. Errors name `path`."""
    documents: list[ConllDocument] = []
    open_document_name = None
    token_lines: dict[int, str] = {}  # by line number
    for line_number, raw_line in enumerate_lines(text):
        line = raw_line.strip()
        if boundary := _DOCUMENT_BOUNDARY.fullmatch(line):
            is_begin = boundary[1].lower() == "begin"
            if is_begin and open_document_name is None:
                open_document_name = " ".join(boundary[2].split())
                token_lines = {}
            elif not is_begin and open_document_name is not None:
                documents.append(_build_document(open_document_name, token_lines, path))
                open_document_name = None
            else:
                raise InputError(f"{path}, line {line_number}: '#begin document' and '#end document' must alternate.")
        elif line and open_document_name is not None:
            token_lines[line_number] = line
        elif line and not line.startswith("#"):
            raise InputError(
                f"{path}, line {line_number}: a token outside a document. "
                "Put the rows between '#begin document' and '#end document', with coreference in the last column."
            )
    if open_document_name is not None:
        raise InputError(
            f"{path}: document {open_document_name} has no '#end document'. Check that the file is complete."
        )
    if not documents:
        raise InputError(f"{path}: there is no '#begin document' line. Check that it is a CoNLL-2012 file.")
    return documents


def parse_brackets(cells: Sequence[tuple[int, str]], path: Path, *, opening_first: bool = False) -> list[TokenMention]:
    """Return the mentions of one document, in the order of their opening brackets.

    Args:
        cells: The line number and the coreference column of each token.
        path: The file that errors name.
        opening_first: Process a cell's opening brackets before its closing ones, as the CoNLL reference scorer does.
            `1)|(1` is then a single-token mention. Otherwise it ends one mention and starts another, as in CorefUD.
    """
    mentions: list[TokenMention] = []
    open_mention_indices: dict[str, list[int]] = defaultdict(list)  # a stack for each cluster
    for token_index, (line_number, cell) in enumerate(cells):
        if not _BRACKET_CELL.fullmatch(cell):
            raise InputError(
                f"{path}, line {line_number}: cannot parse {cell!r}. Write (1), (1, 1) or - in the last column."
            )
        brackets = _BRACKET.findall(cell)
        if opening_first:
            brackets.sort(key=lambda groups: not groups[0])
        for opened_cluster, closes_immediately, closed_cluster in brackets:
            if opened_cluster:
                if not closes_immediately:
                    open_mention_indices[opened_cluster].append(len(mentions))
                mentions.append((token_index, token_index, opened_cluster))
            elif open_mention_indices[closed_cluster]:
                mention_index = open_mention_indices[closed_cluster].pop()
                first_token = mentions[mention_index][0]
                mentions[mention_index] = first_token, token_index, closed_cluster
            else:
                raise InputError(
                    f"{path}, line {line_number}: '{closed_cluster})' closes no mention. Add its '({closed_cluster}'."
                )
    for cluster, mention_indices in open_mention_indices.items():
        if mention_indices:
            first_token = mentions[mention_indices[0]][0]
            line_number = cells[first_token][0]
            raise InputError(f"{path}, line {line_number}: '({cluster}' is never closed. Add its '{cluster})'.")
    return mentions


def _build_document(name: str, lines_by_number: dict[int, str], path: Path) -> ConllDocument:
    row_widths = {len(line.split()) for line in lines_by_number.values() if not line.startswith("#")}
    token_lines = {number: line for number, line in lines_by_number.items() if not _is_comment(line, row_widths)}
    cells = [(line_number, line.split()[-1]) for line_number, line in token_lines.items()]
    mentions = parse_brackets(cells, path, opening_first=True)
    return ConllDocument(name, list(token_lines.values()), list(token_lines), mentions)


def _is_comment(line: str, row_widths: set[int]) -> bool:
    """Return whether `line` is a comment. It is a token, such as a hashtag, if it has the columns of a token row."""
    if not line.startswith("#"):
        return False
    cells = line.split()
    if len(cells) < 2 or _KEY_VALUE_COMMENT.match(line):
        return True
    has_row_width = len(cells) in row_widths or not row_widths
    if has_row_width and "\t" in line:
        return False
    has_row_shape = has_row_width or "\t" in line
    is_parenthesized_word = bool(re.fullmatch(r"\(?[^\W\d]+\)", cells[-1])) and cells[0] == "#"
    return not (has_row_shape and is_coreference_cell(cells[-1])) or is_parenthesized_word
