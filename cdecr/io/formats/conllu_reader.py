"""Conversion of CoNLL-U files with CorefUD coreference into articles."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cdecr.data.article import Mention, SentenceAnnotation
from cdecr.data.document import Span
from cdecr.io.detokenization import detokenize
from cdecr.io.formats.conllu_escapes import decode_escapes
from cdecr.io.formats.conllu_parser import ConlluDocument, ConlluNode, parse_conllu, parse_mentions
from cdecr.io.formats.mention_ids import assign_mention_ids
from cdecr.io.input_file import InputFile
from cdecr.io.records import LocatedArticle

logger = logging.getLogger(__name__)


def read_conllu(file: InputFile) -> Iterator[LocatedArticle]:
    """Read one article for each `# newdoc` in `file`. Mentions that consist of empty nodes are skipped."""
    documents = parse_conllu(file.read_text(), file.path)
    has_mentions = any("Entity" in node.misc for document in documents for node in document.nodes)
    empty_mention_count = 0
    lost_head_count = 0
    for position, document in enumerate(documents, 1):
        default_id = file.stem if position == 1 else f"{file.stem}#{position}"
        doc_id = decode_escapes(document.comments.get("newdoc", "").strip()) or default_id
        text, token_spans = _build_text(document)
        node_spans = [_get_node_span(node, token_spans) for node in document.nodes]
        # The scope of an eid is the file, and that of a GRP is the document.
        cluster_prefix = file.id_prefix if "eid" in document.entity_fields else f"{doc_id}:"
        mentions = []
        for parsed in parse_mentions(document, file.path):
            member_spans = [*node_spans[first : last + 1] for first, last in parsed.node_ranges]
            spans = [span for span in member_spans if span]
            if not spans:
                empty_mention_count += 1
                continue
            kind = file.options.kind or parsed.kind
            mention = Mention.from_spans("", spans, text, kind, cluster_prefix + parsed.cluster)
            head_span = dict(enumerate(member_spans, 1)).get(parsed.head_position or 0)
            if parsed.head_position is not None and head_span is None:
                lost_head_count += 1
            mentions.append(mention.model_copy(update={"head_span": head_span}))
        sentence_tokens = _split_multiword_tokens(document, token_spans, node_spans)
        yield file.make_article(
            f"line {document.line_number}",
            id=doc_id,
            text=text,
            title=decode_escapes(document.comments.get("meta::title", "")),
            date=document.comments.get("meta::date"),
            mentions=assign_mention_ids(mentions) if has_mentions else None,
            token_spans=sentence_tokens,
            sentence_annotations=_build_sentence_annotations(document, token_spans),
        )
    if empty_mention_count:
        logger.warning("%s: skipped %d mention(s) of empty nodes.", file.path, empty_mention_count)
    if lost_head_count:
        logger.warning("%s: skipped %d head(s) that are not a word of their mention.", file.path, lost_head_count)


def _build_sentence_annotations(document: ConlluDocument, token_spans: Sequence[Span]) -> list[SentenceAnnotation]:
    """Return an annotation for each sentence of `document` that has tokens."""
    annotations = []
    for sentence, (start, end) in zip(document.sentences, pairwise(_get_sentence_bounds(document)), strict=True):
        if start == end:
            continue
        empty_nodes: list[tuple[int, str]] = []
        words_by_token: dict[int, list[tuple[str, Span]]] = defaultdict(list)
        for node_index, node in enumerate(sentence.nodes):
            form = node.columns[1].strip()
            if span := _get_node_span(node, token_spans):
                words_by_token[node.token_index].append((form, span))
            else:
                empty_nodes.append((node_index - len(empty_nodes), form))
        irregular_words = [
            *words
            for token_index, words in words_by_token.items()
            if not _is_partition([span for _, span in words], token_spans[token_index])
        ]
        annotations.append(SentenceAnnotation(id=sentence.id, empty_nodes=empty_nodes, words=irregular_words))
    return annotations


def _get_sentence_bounds(document: ConlluDocument) -> list[int]:
    """Return the first token index of each sentence, followed by the token count."""
    return [*(sentence.first_token_index for sentence in document.sentences), len(document.tokens)]


def _build_text(document: ConlluDocument) -> tuple[str, list[Span]]:
    """Return the text and each token's span. A `document` without spacing attributes gets English spacing."""
    tokens = document.tokens
    sentence_bounds = _get_sentence_bounds(document)
    if not any(key.startswith("Space") for token in tokens for key in token.misc):
        sentences = [[token.form for token in tokens[start:end]] for start, end in pairwise(sentence_bounds)]
        detokenized = detokenize(sentences, document.paragraph_starts)
        return detokenized.text, [*spans for spans in detokenized.token_spans]

    paragraph_first_tokens = {sentence_bounds[sentence_index] for sentence_index in document.paragraph_starts}
    pieces = [_decode_whitespace(tokens[0].misc.get("SpacesBefore", ""))]
    offset = len(pieces[0])
    token_spans = []
    for next_index, token in enumerate(tokens, 1):
        if "SpacesAfter" in token.misc:
            whitespace = _decode_whitespace(token.misc["SpacesAfter"])
        elif next_index == len(tokens):
            whitespace = ""
        elif next_index in paragraph_first_tokens:
            whitespace = "\n\n"
        else:
            whitespace = "" if token.misc.get("SpaceAfter") == "No" else " "
        token_spans.append((offset, offset + len(token.form)))
        pieces += token.form, whitespace
        offset += len(token.form) + len(whitespace)
    return "".join(pieces), token_spans


def _decode_whitespace(value: str) -> str:
    return "".join(filter(str.isspace, decode_escapes(value)))


def _get_node_span(node: ConlluNode, token_spans: Sequence[Span]) -> Span | None:
    if node.span_in_token is None:
        return None
    token_start = token_spans[node.token_index][0]
    start, end = node.span_in_token
    return token_start + start, token_start + end


def _split_multiword_tokens(
    document: ConlluDocument, token_spans: Sequence[Span], node_spans: Sequence[Span | None]
) -> list[list[Span]]:
    """Return the spans of each sentence's tokens. A token is replaced by its words if they partition it."""
    word_spans_by_token: list[list[Span]] = [[] for _ in token_spans]
    for node, span in zip(document.nodes, node_spans, strict=True):
        if span is not None:
            word_spans_by_token[node.token_index].append(span)
    spans_by_token = [
        word_spans if _is_partition(word_spans, token_span) else [token_span]
        for word_spans, token_span in zip(word_spans_by_token, token_spans, strict=True)
    ]
    return [
        [*spans for spans in spans_by_token[start:end]]
        for start, end in pairwise(_get_sentence_bounds(document))
        if start < end
    ]


def _is_partition(word_spans: Sequence[Span], token_span: Span) -> bool:
    """Return whether `word_spans` cover `token_span` in order, without gaps or overlaps."""
    starts = [start for start, _ in word_spans]
    ends = [end for _, end in word_spans]
    return [token_span[0], *ends] == [*starts, token_span[1]]
