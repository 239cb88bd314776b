"""A parser of CoNLL-U and of CorefUD's coreference, which is in the attribute `Entity` of the MISC column.

The existing CoNLL-U libraries either do not parse that attribute or are under the GPL.
"""

import logging
import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from cdecr.data.article import Kind
from cdecr.data.document import Span
from cdecr.errors import InputError
from cdecr.io.formats.conll2012_parser import has_document_boundary
from cdecr.runtime.files import enumerate_lines

logger = logging.getLogger(__name__)

DEFAULT_ENTITY_FIELDS = "eid-etype-head-other"  # the value of `# global.Entity`

_COLUMN_COUNT = 10
_COMMENT = re.compile(
    r"#\s*(newdoc|newpar|sent_id|speaker|global\.Entity|meta::title|meta::date)(?: id)?\s*(?:= ?(.*))?"
)
_NODE_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?", re.ASCII)  # word `1`, multiword token `1-2`, empty node `1.1`
_BRACKET = re.compile(r"\(([^()]+)(\))?|([^()]+)\)")  # groups: opening content, immediate `)`, closing content
_BRACKET_SEQUENCE = re.compile(rf"(?>{_BRACKET.pattern})+")
_PART_LABEL = re.compile(r"(.*)\[(\d{1,4})/(\d{1,4})\]")  # such as `e1[1/2]`


class ConlluToken(NamedTuple):
    """A surface token, which consists of one or more words."""

    form: str
    misc: dict[str, str]


@dataclass(frozen=True)
class ConlluNode:
    """A syntactic word or an empty node."""

    line_number: int
    columns: list[str]
    misc: dict[str, str]
    token_index: int  # into the document's tokens; for an empty node, that of the next token
    span_in_token: Span | None  # character offsets; None for an empty node

    @property
    def is_empty(self) -> bool:
        return self.span_in_token is None


@dataclass
class ConlluSentence:
    first_token_index: int
    is_paragraph_start: bool
    speaker: str | None
    id: str | None
    nodes: list[ConlluNode] = field(default_factory=list)

    @property
    def word_rows(self) -> list[list[str]]:
        """The ten columns of each word."""
        return [node.columns for node in self.nodes if not node.is_empty]

    @property
    def words(self) -> list[str]:
        return [row[1] for row in self.word_rows]

    @property
    def entity_cells(self) -> list[tuple[int, str]]:
        """The line number and the value of `Entity` of each word, with `_` for none."""
        return [(node.line_number, node.misc.get("Entity", "_")) for node in self.nodes if not node.is_empty]


@dataclass
class ConlluDocument:
    line_number: int  # of the first row
    comments: dict[str, str]  # those before the first sentence, by key
    entity_fields: list[str]  # from the most recent `# global.Entity` in the file
    tokens: list[ConlluToken] = field(default_factory=list)
    sentences: list[ConlluSentence] = field(default_factory=list)

    @property
    def nodes(self) -> list[ConlluNode]:
        return [*sentence.nodes for sentence in self.sentences]

    @property
    def paragraph_starts(self) -> set[int]:
        """The indices of the sentences that start a paragraph."""
        return {index for index, sentence in enumerate(self.sentences) if sentence.is_paragraph_start}


@dataclass
class ConlluMention:
    cluster: str
    kind: Kind
    node_ranges: list[tuple[int, int]]  # the first and the last node index (inclusive) of each part
    head_position: int | None = None  # 1-based, among the nodes of all parts


def is_conllu(text: str) -> bool:
    """Return whether the first row of `text` has the ID and the columns of CoNLL-U, outside a `#begin document`."""
    rows = (line for _, line in enumerate_lines(text) if line.strip() and not line.startswith("#"))
    columns = next(rows, "").rstrip("\t ").split("\t")
    return len(columns) == _COLUMN_COUNT and bool(_NODE_ID.fullmatch(columns[0])) and not has_document_boundary(text)


def parse_conllu(text: str, path: Path) -> list[ConlluDocument]:
    """Parse the documents in `text`. Without `# newdoc`, there is one. Errors and warnings name `path`."""
    parser = _RowParser(path)
    for line_number, line in enumerate_lines(text):
        parser.parse_line(line_number, line)
    return parser.documents


def parse_mentions(document: ConlluDocument, path: Path) -> list[ConlluMention]:
    """Return the mentions of `document` in the order of their opening brackets. Errors and warnings name `path`."""
    return _MentionParser(document, path).parse_nodes()


def _make_error(path: Path, line_number: int, cause: str, fix: str) -> InputError:
    return InputError(f"{path}, line {line_number}: {cause}. {fix}")


class _RowParser:
    """Groups the lines of a file into documents, sentences, tokens and nodes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.documents: list[ConlluDocument] = []
        self.pending_comments: dict[str, str] = {}  # for the next sentence
        self.entity_fields = DEFAULT_ENTITY_FIELDS
        self.is_at_sentence_boundary = True
        self.multiword_end_id = 0  # the ID of the last word in the current multiword token, or 0 outside one
        self.token_offset = 0  # where the next word should start within the current token

    def parse_line(self, line_number: int, line: str) -> None:
        if not line.strip():
            self.is_at_sentence_boundary = True
        elif line.startswith("#"):
            self._parse_comment(line_number, line)
        else:
            self._parse_row(line_number, line)

    def _parse_comment(self, line_number: int, line: str) -> None:
        if comment := _COMMENT.fullmatch(line):
            key, value = comment.groups()
            if key == "newdoc" and "newdoc" in self.pending_comments:
                logger.warning("%s, line %d: skipped the previous document, which is empty.", self.path, line_number)
            self.pending_comments[key] = value or ""

    def _parse_row(self, line_number: int, line: str) -> None:
        columns = line.rstrip("\t ").split("\t")
        node_id = _NODE_ID.fullmatch(columns[0])
        if len(columns) != _COLUMN_COUNT or not node_id or not columns[1].strip():
            fix = "Write ten tab-separated columns, starting with the ID and the word."
            raise _make_error(self.path, line_number, "invalid CoNLL-U row", fix)
        if self.is_at_sentence_boundary:
            self._start_sentence(line_number)

        tokens = self.documents[-1].tokens
        nodes = self.documents[-1].sentences[-1].nodes
        form = columns[1].strip()
        misc = {key: value for key, _, value in (item.partition("=") for item in columns[9].split("|"))}
        word_id, separator, range_end_id = node_id.groups()
        if separator == ".":
            nodes.append(ConlluNode(line_number, columns, misc, len(tokens), None))
            return
        is_multiword_token = separator == "-"
        if is_multiword_token or not self.multiword_end_id or int(word_id) > self.multiword_end_id:
            tokens.append(ConlluToken(form, misc))
            self.multiword_end_id = int(range_end_id or 0)
            self.token_offset = 0
        if not is_multiword_token:
            span_in_token = self._locate_word(form, tokens[-1].form)
            nodes.append(ConlluNode(line_number, columns, misc, len(tokens) - 1, span_in_token))
            self.token_offset = span_in_token[1]

    def _start_sentence(self, line_number: int) -> None:
        comments = self.pending_comments
        if "newdoc" in comments or not self.documents:
            self.entity_fields = comments.get("global.Entity", self.entity_fields).strip()
            self.documents.append(ConlluDocument(line_number, comments, self.entity_fields.split("-")))
        document = self.documents[-1]
        speaker = comments.get("speaker") or None
        sentence_id = comments.get("sent_id", "").strip() or None
        document.sentences.append(ConlluSentence(len(document.tokens), "newpar" in comments, speaker, sentence_id))
        self.pending_comments = {}
        self.is_at_sentence_boundary = False
        self.multiword_end_id = 0

    def _locate_word(self, word: str, token: str) -> Span:
        """Return the span of `word` in `token`: all of it if, as in French "au", the word is not a substring."""
        if token.startswith(word, self.token_offset):
            return self.token_offset, self.token_offset + len(word)
        return 0, len(token)


class _MentionParser:
    """Matches the `Entity` brackets of one document. A label is a cluster id with any part suffix, as in `e1[1/2]`."""

    def __init__(self, document: ConlluDocument, path: Path) -> None:
        id_field = next((name for name in ("eid", "GRP") if name in document.entity_fields), None)
        if id_field is None:
            cause = "global.Entity has no field eid or GRP"
            raise _make_error(path, document.line_number, cause, f"Declare fields such as {DEFAULT_ENTITY_FIELDS}.")
        self.path = path
        self.nodes = document.nodes
        self.entity_fields = document.entity_fields
        self.id_field = id_field
        self.mentions: list[ConlluMention] = []
        self.open_mentions: dict[str, list[ConlluMention]] = defaultdict(list)  # a stack for each label
        self.incomplete_mentions: dict[str, list[ConlluMention]] = defaultdict(list)  # by the next part's label

    def parse_nodes(self) -> list[ConlluMention]:
        for node_index, node in enumerate(self.nodes):
            cell = node.misc.get("Entity")
            if cell is None:
                continue
            if not _BRACKET_SEQUENCE.fullmatch(cell):
                raise self._make_error(node_index, f"cannot parse Entity={cell[:40]!r}", "Write (e1), (e1 or e1).")
            for opening_content, closes_immediately, closing_content in _BRACKET.findall(cell):
                content = opening_content or closing_content
                attributes = dict(zip(self.entity_fields, content.split("-"), strict=False))
                label = attributes.get(self.id_field, content)
                if closing_content:
                    self._close_part(node_index, label)
                    continue
                mention = self._open_part(node_index, label, attributes)
                if not closes_immediately:
                    self.open_mentions[label].append(mention)
        self._reject_remaining(self.open_mentions, "is never closed", "Add its closing bracket.")
        self._reject_remaining(self.incomplete_mentions, "is missing", "Add that part of the discontinuous mention.")
        return self.mentions

    def _open_part(self, node_index: int, label: str, attributes: dict[str, str]) -> ConlluMention:
        """Start a mention, or the next part of a discontinuous one, and return that mention."""
        if match := _PART_LABEL.fullmatch(label):
            cluster = match[1]
            part_number = int(match[2])
            part_count = int(match[3])
        else:
            cluster = label
            part_number = part_count = 1
        if part_number <= 1:
            entity_type = attributes.get("etype", attributes.get("entity"))
            mention = ConlluMention(cluster, "event" if entity_type == "event" else "entity", [])
            self.mentions.append(mention)
        elif self.incomplete_mentions[label]:
            mention = self.incomplete_mentions[label].pop()
        else:
            raise self._make_error(node_index, f"the part {label!r} has no preceding part", "Add that part.")
        mention.node_ranges.append((node_index, node_index))
        if re.fullmatch(r"\d{1,9}", attributes.get("head", "")):
            mention.head_position = int(attributes["head"])
        if part_number < part_count:
            self.incomplete_mentions[f"{cluster}[{part_number + 1}/{part_count}]"].append(mention)
        return mention

    def _close_part(self, node_index: int, label: str) -> None:
        if not self.open_mentions[label]:
            label = self._resolve_unmatched_label(node_index, label)
        node_ranges = self.open_mentions[label].pop().node_ranges
        node_ranges[-1] = node_ranges[-1][0], node_index

    def _resolve_unmatched_label(self, node_index: int, label: str) -> str:
        """Return the label of the only open mention if `label` is that of a mention nested in it, or else raise.

        OntoGUM has one such closing bracket.
        """
        candidates = [(open_label, mention) for open_label, stack in self.open_mentions.items() for mention in stack]
        if len(candidates) == 1:
            [(open_label, open_mention)] = candidates
            nested_mentions = takewhile(lambda mention: mention is not open_mention, reversed(self.mentions))
            if any(mention.cluster == label for mention in nested_mentions):
                logger.warning(
                    "%s, line %d: %r is read as closing %r, the only open mention.",
                    self.path,
                    self.nodes[node_index].line_number,
                    label,
                    open_label,
                )
                return open_label
        raise self._make_error(node_index, f"{label!r} closes no mention", "Add its opening bracket.")

    def _reject_remaining(self, mentions_by_label: dict[str, list[ConlluMention]], cause: str, fix: str) -> None:
        for label, mentions in mentions_by_label.items():
            if mentions:
                last_part_start = mentions[0].node_ranges[-1][0]
                raise self._make_error(last_part_start, f"{label!r} {cause}", fix)

    def _make_error(self, node_index: int, cause: str, fix: str) -> InputError:
        return _make_error(self.path, self.nodes[node_index].line_number, cause, fix)
