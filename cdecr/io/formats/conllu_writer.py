"""Serialization of articles as CoNLL-U with CorefUD coreference."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from urllib.parse import quote

from cdecr.data.article import Article, SentenceAnnotation
from cdecr.io.formats.conllu_escapes import encode_escapes
from cdecr.io.formats.conllu_nodes import (
    OutputNode,
    build_sentence_nodes,
    compute_head_positions,
    map_brackets_to_nodes,
)
from cdecr.io.formats.conllu_parser import DEFAULT_ENTITY_FIELDS
from cdecr.io.formats.coref_brackets import Bracket, BracketedArticle, TokenBrackets, build_brackets, group_brackets

_EMPTY_SYNTAX_CELLS = ("_",) * 7  # LEMMA to DEPS


def serialize_conllu(articles: Sequence[Article]) -> str:
    """Return `articles` as CoNLL-U. The syntax columns are empty, and the default head is a mention's first word."""
    lines = (*_iterate_lines(bracketed) for bracketed in build_brackets(articles, corefud=True))
    return "".join(f"{line}\n" for line in lines)


def _iterate_lines(bracketed: BracketedArticle) -> Iterator[str]:
    article = bracketed.article
    yield f"# newdoc id = {encode_escapes(article.id, keep_spaces=article.id == article.id.strip())}"
    yield f"# global.Entity = {DEFAULT_ENTITY_FIELDS}"
    if article.title:
        yield f"# meta::title = {encode_escapes(article.title, keep_spaces=True)}"
    if article.date:
        yield f"# meta::date = {article.date}"

    text = article.text
    token_spans = bracketed.token_spans
    annotations = article.sentence_annotations or [SentenceAnnotation()] * len(bracketed.sentence_starts)
    sentence_nodes = build_sentence_nodes(bracketed, annotations)
    entity_values = _iterate_entity_values([*nodes for nodes in sentence_nodes], bracketed.brackets)
    # The whitespace before each token, and after the last one.
    gaps = [text[end:start] for (_, end), (start, _) in pairwise([(0, 0), *token_spans, (len(text), 0)])]
    for sentence_index, token_range in enumerate(bracketed.sentence_ranges):
        if gaps[token_range.start].count("\n") > 1:
            yield "# newpar"
        sentence_id = _normalize_whitespace(annotations[sentence_index].id or "")
        default_id = f"{quote(article.id, safe='')}-{sentence_index + 1}"
        yield f"# sent_id = {sentence_id or default_id}"
        sentence_start = token_spans[token_range.start][0]
        sentence_end = token_spans[token_range.stop - 1][1]
        yield f"# text = {_normalize_whitespace(text[sentence_start:sentence_end])}"
        for node in sentence_nodes[sentence_index]:
            entity_value = next(entity_values)
            attributes = [f"Entity={entity_value}"] if entity_value else []
            if node.is_surface_token:
                attributes += _format_spacing_attributes(gaps, node.token_index)
            form = _normalize_whitespace(node.form) or "_"
            yield "\t".join([node.id, form, *_EMPTY_SYNTAX_CELLS, "|".join(attributes) or "_"])
        yield ""


def _normalize_whitespace(text: str) -> str:
    return " ".join(text.split())


def _format_spacing_attributes(gaps: Sequence[str], token_index: int) -> list[str]:
    attributes = []
    gap_after = gaps[token_index + 1]
    is_last_token = token_index + 2 == len(gaps)
    if not gap_after:
        attributes.append("SpaceAfter=No")
    elif gap_after != " " or is_last_token:
        attributes.append(f"SpacesAfter={encode_escapes(gap_after)}")
    if token_index == 0 and gaps[0]:
        attributes.append(f"SpacesBefore={encode_escapes(gaps[0])}")
    return attributes


def _iterate_entity_values(nodes: Sequence[OutputNode], token_brackets: Sequence[Bracket]) -> Iterator[str]:
    """Yield the value of `Entity`, which may be empty, for each of a document's `nodes`."""
    node_brackets = map_brackets_to_nodes(token_brackets, nodes)
    head_positions = compute_head_positions(node_brackets, nodes)
    for brackets in group_brackets(node_brackets, len(nodes)):
        yield _format_entity_value(brackets, head_positions)


def _format_entity_value(brackets: TokenBrackets, head_positions: Mapping[str, int]) -> str:
    """Join one node's brackets. Closing ones come first if a mention that opens here continues after the node."""
    opening_text = "".join(
        _format_opening_bracket(bracket, head_positions[bracket.mention.id]) for bracket in brackets.opening
    )
    closing_text = "".join(f"e{bracket.cluster_number}{bracket.part_label})" for bracket in brackets.closing)
    if all(bracket.is_single_token for bracket in brackets.opening):
        return opening_text + closing_text
    return closing_text + opening_text


def _format_opening_bracket(bracket: Bracket, head_position: int) -> str:
    entity_type = "event" if bracket.mention.kind == "event" else "other"
    text = f"(e{bracket.cluster_number}{bracket.part_label}-{entity_type}-{head_position}"
    return f"{text})" if bracket.is_single_token else text
