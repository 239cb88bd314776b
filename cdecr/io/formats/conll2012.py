"""Conversion between articles and CoNLL-2012 files."""

import logging
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from urllib.parse import quote, unquote

from cdecr.data.article import Article, Kind, Mention
from cdecr.data.document import Span
from cdecr.errors import InputError
from cdecr.io.formats.conll2012_parser import ConllDocument, parse_conll
from cdecr.io.formats.conll_columns import STANDARD_WORD_COLUMN, ColumnLayout, detect_column_layout
from cdecr.io.formats.conllu_parser import is_conllu
from cdecr.io.formats.conllu_reader import read_conllu
from cdecr.io.formats.coref_brackets import BracketedArticle, TokenBrackets, build_brackets, group_brackets
from cdecr.io.formats.gvc_conll import is_gvc, parse_gvc_layout
from cdecr.io.formats.mention_ids import assign_mention_ids
from cdecr.io.formats.token_layout import LayoutSentence, TokenLayout
from cdecr.io.input_file import InputFile
from cdecr.io.records import LocatedArticle

logger = logging.getLogger(__name__)

META_DOCUMENT_NAME = "cross-document"  # of the single CoNLL document that contains an exported collection

_SPEAKER_COLUMN = 9
_EVENTS_COLUMN = 10  # the standard's named entities; an export lists the event clusters that start at the token
_EVENTS_PREFIX = "events="
_DOCUMENT_NAME = re.compile(r"\((.*)\);?(?: ?part (\d{1,9}))?")
_ID_WITH_PART = re.compile(r"(.+)#part([1-9]\d{0,8})")
_TREEBANK_ESCAPES = {
    "/.": ".",
    "/?": "?",
    "/-": "-",
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}


@dataclass(frozen=True)
class _MentionKinds:
    """The rule that gives each mention of a CoNLL document its kind."""

    default: Kind
    event_clusters: Collection[str] = ()
    is_inferred: bool = False  # from the layout, because neither the file nor the options specify a kind

    def get_kind(self, cluster: str) -> Kind:
        return "event" if cluster in self.event_clusters else self.default


def read_conll(file: InputFile) -> Iterator[LocatedArticle]:
    """Read the articles of `file`. A cluster's scope is one `#begin document`, or in GVC the whole file.

    A file whose content is CoNLL-U is read as that.
    """
    text = file.read_text()
    if is_conllu(text):
        yield from read_conllu(file)
        return
    documents = parse_conll(text, file.path)
    columns = detect_column_layout([conll for conll in documents if not is_gvc(conll)], file.path)
    has_mentions = any(conll.mentions for conll in documents)
    inferred_kinds = set()
    for conll, doc_id in zip(documents, assign_document_ids(documents, file.stem), strict=True):
        if is_gvc(conll):
            layouts = [parse_gvc_layout(conll, file.path)]
        else:
            layouts = _build_layouts(conll, doc_id, columns, file.path)
        kinds = _select_mention_kinds(conll, columns, len(layouts), file.options.kind)
        if conll.mentions and kinds.is_inferred:
            inferred_kinds.add(kinds.default)
        texts = [layout.detokenize() for layout in layouts]
        mention_lists = _build_mentions(file, conll, doc_id, [token_spans for _, token_spans in texts], kinds)
        for layout, (detokenized, _), mentions in zip(layouts, texts, mention_lists, strict=True):
            yield file.make_article(
                f"document {conll.name or doc_id}",
                id=layout.id,
                text=detokenized.text,
                date=layout.date,
                mentions=assign_mention_ids(mentions) if has_mentions else None,
                token_spans=detokenized.token_spans,
            )
    for kind in sorted(inferred_kinds):
        logger.warning("The mentions of %s are read as %s mentions. Pass --kind to override that.", file.path, kind)


def assign_document_ids(documents: Sequence[ConllDocument], stem: str) -> list[str]:
    """Return the id of each of `documents`. Unnamed ones get `stem`, with `#2`, `#3`, ... after the first position."""
    doc_ids = []
    for position, conll in enumerate(documents, 1):
        doc_id = parse_document_id(conll.name)
        if not doc_id:
            doc_id = stem if position == 1 else f"{stem}#{position}"
        elif conll.name.startswith("()"):
            doc_id = stem + doc_id  # only the part is named
        doc_ids.append(doc_id)
    return doc_ids


def parse_document_id(name: str) -> str:
    """Return the id for a `#begin document` `name`: `(a/b); part 001` gives `a/b#part1`, and part 0 gives `a/b`."""
    match = _DOCUMENT_NAME.fullmatch(name)
    if not match:
        return name.removesuffix(";")
    doc_id = unquote(match[1])
    part = int(match[2] or 0)
    return f"{doc_id}#part{part}" if part else doc_id


def extract_sentences(conll: ConllDocument, path: Path) -> list[LayoutSentence]:
    """Return the sentences of `conll`, which must have tokens, each with a word. Errors name `path`."""
    if not conll.lines:
        raise InputError(f"{path}: document {conll.name} has no tokens. Remove it.")
    columns = detect_column_layout([conll], path)
    rows = columns.split_rows(conll)
    for line_number, row in zip(conll.line_numbers, rows, strict=True):
        if not row[columns.word_column]:
            raise InputError(f"{path}, line {line_number}: the word is blank. Remove the row.")
    return _group_sentences(rows, conll.line_numbers, columns)


def serialize_conll(articles: Sequence[Article]) -> str:
    """Return `articles` as a CoNLL-2012 file.

    If there are only entity clusters, and none crosses articles, each article is one `#begin document`. Otherwise
    all form one meta-document, sorted by id so that a key and a response have the same token order.
    """
    if _has_only_within_document_entities(articles):
        return "".join(
            _serialize_document(*_split_part_suffix(bracketed.article.id), [bracketed])
            for bracketed in build_brackets(articles, corefud=False)
        )
    sorted_articles = sorted(articles, key=lambda article: article.id)
    return _serialize_document(META_DOCUMENT_NAME, 0, build_brackets(sorted_articles, corefud=False))


def _build_layouts(conll: ConllDocument, doc_id: str, columns: ColumnLayout, path: Path) -> list[TokenLayout]:
    """Return one layout, or for a meta-document one for each run of sentences with the same document column."""
    rows = columns.split_rows(conll)
    sentences = _group_sentences(rows, conll.line_numbers, columns)
    if blank_count := len(rows) - sum(len(sentence.words) for sentence in sentences):
        logger.warning("%s: skipped %d blank token(s) in document %s.", path, blank_count, doc_id)
    single_layout = [TokenLayout(doc_id, sentences)]
    if columns.document_column is None or not sentences:
        return single_layout

    article_names = [row[columns.document_column] for row in rows]
    layouts = [
        TokenLayout(unquote(name), list(run))
        for name, run in groupby(sentences, key=lambda sentence: article_names[sentence.token_indices[0]])
    ]
    has_unique_ids = len({layout.id for layout in layouts}) == len(layouts)
    is_meta_document = has_unique_ids and (len(layouts) > 1 or doc_id == META_DOCUMENT_NAME)
    return layouts if is_meta_document or columns.is_cross_document else single_layout


def _group_sentences(
    rows: Sequence[list[str]], line_numbers: Sequence[int], columns: ColumnLayout
) -> list[LayoutSentence]:
    """Group `rows` into sentences, without the tokens whose word is blank."""

    def get_sentence_key(index: int) -> tuple[int, list[str]]:
        # The difference between line number and token index is constant within a run of consecutive lines.
        return line_numbers[index] - index, [rows[index][column] for column in columns.sentence_key_columns]

    sentences = []
    nonblank_indices = [index for index, row in enumerate(rows) if row[columns.word_column]]
    for _, group in groupby(nonblank_indices, key=get_sentence_key):
        token_indices = list(group)
        cells = [rows[index][columns.word_column] for index in token_indices]
        words = [_TREEBANK_ESCAPES.get(cell, cell) for cell in cells]
        speaker = _get_speaker(rows[token_indices[0]]) if columns.word_column == STANDARD_WORD_COLUMN else None
        sentences.append(LayoutSentence(token_indices, words, speaker))
    return sentences


def _get_speaker(row: Sequence[str]) -> str | None:
    return _get_optional_cell(row, _SPEAKER_COLUMN).strip("-_*") or None


def _get_optional_cell(row: Sequence[str], column: int) -> str:
    """Return `row[column]`, or an empty string if that is the bracket column or lies beyond it."""
    return row[column] if column < len(row) - 1 else ""


def _select_mention_kinds(
    conll: ConllDocument, columns: ColumnLayout, article_count: int, requested_kind: Kind | None
) -> _MentionKinds:
    if requested_kind is not None:
        return _MentionKinds(requested_kind)
    cells = (_get_optional_cell(line.split(), _EVENTS_COLUMN) for line in conll.lines)
    event_clusters = {
        *cell.removeprefix(_EVENTS_PREFIX).split(",") for cell in cells if cell.startswith(_EVENTS_PREFIX)
    }
    if event_clusters or parse_document_id(conll.name) == META_DOCUMENT_NAME:
        return _MentionKinds("entity", event_clusters)
    is_cross_document = is_gvc(conll) or columns.is_cross_document or article_count > 1
    has_entity_name = columns.is_cross_document and conll.name.endswith("entities")  # such as `test_entities`
    return _MentionKinds("event" if is_cross_document and not has_entity_name else "entity", is_inferred=True)


def _build_mentions(
    file: InputFile, conll: ConllDocument, doc_id: str, token_spans: Sequence[Mapping[int, Span]], kinds: _MentionKinds
) -> list[list[Mention]]:
    """Return the mentions of each article, without ids. `token_spans` has each article's spans by token index."""
    article_indices = {token: article_index for article_index, spans in enumerate(token_spans) for token in spans}
    cluster_prefix = "" if is_gvc(conll) else f"{file.id_prefix}{doc_id}:"
    mention_lists: list[list[Mention]] = [[] for _ in token_spans]
    for first_token, last_token, cluster in conll.mentions:
        article_index = article_indices.get(first_token)
        if article_index is None or article_index != article_indices.get(last_token):
            raise file.make_error(
                f"line {conll.line_numbers[first_token]}",
                "the mention does not start and end within the text of one document",
                "Correct its brackets.",
            )
        spans = token_spans[article_index]
        mention = Mention(
            id="",
            start=spans[first_token][0],
            end=spans[last_token][1],
            kind=kinds.get_kind(cluster),
            cluster=cluster_prefix + cluster,
        )
        mention_lists[article_index].append(mention)
    return mention_lists


def _has_only_within_document_entities(articles: Sequence[Article]) -> bool:
    """Return whether `articles` have entity mentions, no event mention and no cluster in two articles."""
    entities = [(article.id, mention) for article in articles for mention in article.get_mentions("entity")]
    if not entities or any(article.get_mentions("event") for article in articles):
        return False
    cluster_documents = {(mention.cluster, doc_id) for doc_id, mention in entities if mention.cluster}
    return len(cluster_documents) == len({cluster for cluster, _ in cluster_documents})


def _split_part_suffix(doc_id: str) -> tuple[str, int]:
    """Return the document name and the part number for `doc_id`, as the inverse of `parse_document_id`."""
    match = _ID_WITH_PART.fullmatch(doc_id)
    return (match[1], int(match[2])) if match else (doc_id, 0)


def _serialize_document(name: str, part: int, bracketed_articles: Sequence[BracketedArticle]) -> str:
    lines = [f"#begin document ({quote(name)}); part {part:03}"]
    for bracketed in bracketed_articles:
        article = bracketed.article
        article_name = quote(article.id if name == META_DOCUMENT_NAME else name)
        token_brackets = group_brackets(bracketed.brackets, len(bracketed.token_spans))
        for token_range in bracketed.sentence_ranges:
            for word_number, token_index in enumerate(token_range):
                start, end = bracketed.token_spans[token_index]
                word = "_".join(article.text[start:end].split())
                cells = [article_name, str(part), str(word_number), word]
                cells += ["-"] * (_EVENTS_COLUMN - len(cells))
                cells += _format_coreference_cells(token_brackets[token_index])
                lines.append("\t".join(cells))
            lines.append("")
    return "\n".join([*lines, "#end document", ""])


def _format_coreference_cells(brackets: TokenBrackets) -> list[str]:
    """Return the events column and the bracket column of one token."""
    event_clusters = [str(bracket.cluster_number) for bracket in brackets.opening if bracket.mention.kind == "event"]
    labels = [
        f"({bracket.cluster_number})" if bracket.is_single_token else f"({bracket.cluster_number}"
        for bracket in brackets.opening
    ]
    labels += [f"{bracket.cluster_number})" for bracket in brackets.closing]
    events_cell = _EVENTS_PREFIX + ",".join(event_clusters) if event_clusters else "*"
    return [events_cell, "|".join(labels) or "-"]
