"""brat's standoff format, a pair of NAME.txt and NAME.ann. The reader also accepts LitBank's variant."""

import codecs
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import quote, unquote

lazy from networkx.utils import UnionFind

from cdecr.data.article import Article, Kind, Mention
from cdecr.data.document import Span
from cdecr.io.file_names import assign_file_stems, read_document_id
from cdecr.io.input_file import InputFile
from cdecr.io.records import LocatedArticle
from cdecr.runtime.files import enumerate_lines

logger = logging.getLogger(__name__)

_CLUSTER_DATABASE = "Cluster"  # a named cluster is a normalization (an N line) to this database
_CLUSTER_KEY_PREFIX = "\t"  # marks a cluster name among annotation ids, which cannot contain a tab
_ANNOTATION_TYPES = frozenset("TRE*NAM#")  # the first character of an annotation id

_TEXT_BOUND = re.compile(r"(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*) *", re.ASCII)
# Both patterns must match a whole type name, after `_normalize_type_name`.
_COREFERENCE_TYPE = re.compile(
    r"(event|entity)?(coref(erence|erent|erential|ers?)?(chain|link|to|with)?|ident(ity|ical)?)"
    r"|equiv(alence|alent)?(to)?|same(as|event|entity)?|alias(of)?|anaphor(a|ic)"
)
_EVENT_TYPE = re.compile(
    r"event(s|mention|trigger)?"
    r"|(neg)?action(occurrence|perception|reporting|aspectual|state|causative|generic)?"  # the classes of ECB+
)
_WORD = re.compile(r"\S+")
_STRIPPED_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_ANNOTATION_CONFIG = (
    "[entities]\nEvent\nEntity\n\n[relations]\n"
    "Coreference\tArg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric-transitive\n"
    "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>\n\n[events]\n\n[attributes]\n"
)


@dataclass
class _Annotations:
    """The content of one .ann file."""

    file: InputFile
    text: str
    offset_shift: int = 0  # 1 if the offsets count a byte-order mark, which `text` does not have
    spans_by_id: dict[str, list[Span]] = field(default_factory=dict)
    event_ids: set[str] = field(default_factory=set)
    coreferent_ids_by_line: dict[int, list[str]] = field(default_factory=dict)
    cluster_names_by_id: dict[str, str] = field(default_factory=dict)  # their scope is all documents
    ignored_types: Counter[str] = field(default_factory=Counter)

    def add_brat_row(self, line_number: int, columns: list[str]) -> None:
        annotation_id = columns[0]
        annotation_type = annotation_id[:1]
        arguments = columns[1].split() if len(columns) > 1 else []
        min_argument_count = 3 if annotation_type in ("R", "N", "*") else 1
        if annotation_type not in _ANNOTATION_TYPES or len(arguments) < min_argument_count:
            fix = "Write an id such as T1, a tab, and a value such as Event 0 4."
            raise self.file.make_error(f"line {line_number}", "invalid brat annotation", fix)
        if annotation_type == "T":
            self._add_text_bound(f"line {line_number}", columns)
        elif annotation_type == "E":
            trigger_id = _get_argument_id(arguments[0])
            self.event_ids.add(trigger_id)
            self.coreferent_ids_by_line[line_number] = [annotation_id, trigger_id]
        elif annotation_type == "N":
            target_id, reference = arguments[1:3]
            self.cluster_names_by_id[target_id] = unquote(reference.removeprefix(f"{_CLUSTER_DATABASE}:"))
            self.coreferent_ids_by_line[line_number] = [target_id, _CLUSTER_KEY_PREFIX + reference]
        elif annotation_type in ("R", "*") and _COREFERENCE_TYPE.fullmatch(_normalize_type_name(arguments[0])):
            self.coreferent_ids_by_line[line_number] = [_get_argument_id(argument) for argument in arguments[1:]]
        else:
            self.ignored_types[arguments[0]] += 1

    def add_litbank_row(self, line_number: int, columns: list[str], token_spans: list[list[Span]]) -> None:
        """Add a row of LitBank, in which a mention has the sentence and token indices of its first and last word."""
        try:
            if columns[0] == "MENTION":
                first_sentence, first_token, last_sentence, last_token = map(int, columns[2:6])
                start = token_spans[first_sentence][first_token][0]
                end = token_spans[last_sentence][last_token][1]
                self.spans_by_id[columns[1]] = [(start, end)]
            elif columns[0] == "COREF":
                self.coreferent_ids_by_line[line_number] = [columns[1], _CLUSTER_KEY_PREFIX + columns[2]]
            else:
                self.ignored_types[columns[0]] += 1
        except (IndexError, ValueError) as error:
            cause = "a column is missing, or a sentence or token index is not in the text"
            raise self.file.make_error(f"line {line_number}", cause, "Correct the line.") from error

    def build_mentions(self, doc_id: str, row_ids: set[str]) -> list[Mention]:
        """Return the mentions. `row_ids` has the first column of every row, and `doc_id` prefixes unnamed clusters."""
        defined_ids = row_ids | self.spans_by_id.keys()
        components = UnionFind()
        for line_number, ids in self.coreferent_ids_by_line.items():
            for annotation_id in ids:
                if annotation_id not in defined_ids and not annotation_id.startswith(_CLUSTER_KEY_PREFIX):
                    cause = f"the annotation {annotation_id!r} does not exist"
                    raise self.file.make_error(f"line {line_number}", cause, "Add it, or remove the line.")
            components.union(*ids)
        clusters_by_root = {components[target_id]: name for target_id, name in self.cluster_names_by_id.items()}
        mentions = []
        for mention_id, spans in self.spans_by_id.items():
            kind: Kind = self.file.options.kind or ("event" if mention_id in self.event_ids else "entity")
            cluster = clusters_by_root.setdefault(components[mention_id], f"{doc_id}:{mention_id}")
            mentions.append(Mention.from_spans(mention_id, spans, self.text, kind, cluster))
        return mentions

    def _add_text_bound(self, location: str, columns: list[str]) -> None:
        annotation_id = columns[0]
        match = _TEXT_BOUND.fullmatch(columns[1])
        if not match:
            raise self.file.make_error(
                location, "invalid offsets", "Write a type, a start and an end, as in Event 0 4."
            )
        if annotation_id in self.spans_by_id:
            raise self.file.make_error(location, f"duplicate id {annotation_id!r}", "Change it.")
        mention_type, offsets = match.groups()
        spans = _parse_spans(offsets, self.offset_shift)
        if not all(start < end <= len(self.text) for start, end in spans):
            cause = f"the offsets are {offsets}; expected start < end <= {len(self.text)} (the text length)"
            raise self.file.make_error(location, cause, "Correct them.")
        covered_text = "".join(self.text[start:end] for start, end in spans)
        reference_text = "".join(columns[2:]).removeprefix("\ufeff")
        if reference_text and "".join(covered_text.split()) != "".join(reference_text.split()):
            cause = f"the text at the offsets is {covered_text[:40]!r}, not {reference_text[:40]!r}"
            fix = "Check that the text is unchanged: a CRLF counts as two characters, and an emoji as one."
            raise self.file.make_error(location, cause, fix)
        self.spans_by_id[annotation_id] = spans
        if _EVENT_TYPE.fullmatch(_normalize_type_name(mention_type)):
            self.event_ids.add(annotation_id)


def read_brat(file: InputFile) -> Iterator[LocatedArticle]:
    """Read the .ann `file` and its sibling .txt as one article. Without any annotation, `mentions` is None."""
    text_file = _find_text_file(file)
    text = text_file.read_text()
    doc_id = read_document_id(file)
    rows = {line_number: line.split("\t") for line_number, line in enumerate_lines(file.read_text()) if line.strip()}
    row_ids = [columns[0] for columns in rows.values()]
    has_byte_order_mark = text_file.read_bytes().startswith(codecs.BOM_UTF8)
    offset_shift = _detect_offset_shift(list(rows.values()), text) if has_byte_order_mark else 0
    annotations = _Annotations(file, text, offset_shift)
    token_spans = None
    if row_ids[:1] == ["MENTION"]:  # LitBank, whose text has one sentence per line and spaces between tokens
        line_tokens = [[word.span() for word in _WORD.finditer(text, *line.span())] for line in re.finditer(".+", text)]
        for line_number, columns in rows.items():
            annotations.add_litbank_row(line_number, columns, line_tokens)
        token_spans = [spans for spans in line_tokens if spans]
    else:
        for line_number, columns in rows.items():
            annotations.add_brat_row(line_number, columns)
    mentions = annotations.build_mentions(doc_id, set(row_ids))
    if annotations.ignored_types:
        logger.warning(
            "%s: skipped %d annotation(s) that are neither mentions nor coreference, of the type(s) %s.",
            file.path,
            annotations.ignored_types.total(),
            ", ".join(annotations.ignored_types),
        )
    yield file.make_article("", id=doc_id, text=text, mentions=mentions or None, token_spans=token_spans)


def serialize_brat(articles: Sequence[Article]) -> dict[str, str]:
    """Return the files of a brat collection for `articles`, by file name."""
    stems, sidecar_files = assign_file_stems([article.id for article in articles])
    files = {"annotation.conf": _ANNOTATION_CONFIG} | sidecar_files
    for article, stem in zip(articles, stems, strict=True):
        files[f"{stem}.txt"] = article.text
        files[f"{stem}.ann"] = "".join(f"{line}\n" for line in _iterate_annotation_lines(article))
    return files


def _find_text_file(file: InputFile) -> InputFile:
    for suffix in (".txt", ".TXT"):
        text_path = file.path.with_suffix(suffix)
        if text_path.is_file():
            return replace(file, path=text_path)
    cause = f"its text file {file.path.with_suffix('.txt').name} is missing"
    raise file.make_error("line 1", cause, "Add it to the same directory.")


def _normalize_type_name(type_name: str) -> str:
    return re.sub(r"[-_]", "", type_name.casefold())


def _parse_spans(offsets: str, offset_shift: int) -> list[Span]:
    """Parse `offsets`, such as `0 4;9 12`, and subtract `offset_shift`."""
    fragments = map(str.split, offsets.split(";"))
    return [(max(int(start) - offset_shift, 0), int(end) - offset_shift) for start, end in fragments]


def _detect_offset_shift(rows: Sequence[list[str]], text: str) -> int:
    """Return 1 if the offsets in `rows` count the byte-order mark before `text`, as brat does, and otherwise 0."""
    match_counts: Counter[int] = Counter()
    for columns in rows:
        if len(columns) > 2 and (match := _TEXT_BOUND.fullmatch(columns[1])):
            for offset_shift in (0, 1):
                covered_text = " ".join(text[start:end] for start, end in _parse_spans(match[2], offset_shift))
                match_counts[offset_shift] += covered_text == columns[2].removeprefix("\ufeff")
    return int(match_counts[1] >= match_counts[0])


def _get_argument_id(argument: str) -> str:
    """Return the annotation id in an `argument` such as `Arg1:T3` or `T3`."""
    return argument.rpartition(":")[2]


def _iterate_annotation_lines(article: Article) -> Iterator[str]:
    ids_by_cluster = defaultdict(list)
    for position, mention in enumerate(article.mentions or (), 1):
        # brat requires a separate fragment for each line of a mention.
        fragments = [*_STRIPPED_LINE.finditer(article.text, start, end) for start, end in mention.spans]
        offsets = ";".join(f"{fragment.start()} {fragment.end()}" for fragment in fragments)
        reference_text = " ".join(fragment[0] for fragment in fragments)
        yield f"T{position}\t{mention.kind.title()} {offsets}\t{reference_text}"
        if mention.cluster:
            ids_by_cluster[mention.cluster].append(f"T{position}")
            reference = f"{_CLUSTER_DATABASE}:{quote(mention.cluster, safe='')}"
            yield f"N{position}\tReference T{position} {reference}\t{quote(mention.cluster)}"
    for ids in ids_by_cluster.values():
        if len(ids) > 1:
            yield f"*\tCoreference {' '.join(ids)}"
