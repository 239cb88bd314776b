"""The rows of an exported CoNLL-U sentence, and the positions of brackets and heads among them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cdecr.data.article import SentenceAnnotation
from cdecr.data.document import Span
from cdecr.io.formats.coref_brackets import Bracket, BracketedArticle


class OutputNode(NamedTuple):
    """A word, an empty node, or the range row of a multiword token."""

    id: str  # such as `1`, `1.1` or `1-2`
    form: str
    token_index: int
    word_span: Span | None = None  # None unless the node is a word
    is_surface_token: bool = False  # whether the row stores the spacing of its token

    @property
    def is_range(self) -> bool:
        return "-" in self.id


def build_sentence_nodes(
    bracketed: BracketedArticle, annotations: Sequence[SentenceAnnotation]
) -> list[list[OutputNode]]:
    """Return the rows of each sentence of `bracketed`, with the words and empty nodes of its item of `annotations`."""
    return [
        list(_iterate_nodes(bracketed, token_range, annotation))
        for token_range, annotation in zip(bracketed.sentence_ranges, annotations, strict=True)
    ]


def map_brackets_to_nodes(brackets: Sequence[Bracket], nodes: Sequence[OutputNode]) -> list[Bracket]:
    """Return `brackets` with indices into a document's `nodes` instead of token indices, outer before inner.

    If several words of a multiword token fit a bracket, it gets the last, such as the article in French "au".
    """
    words_by_token: dict[int, dict[int, Span]] = defaultdict(dict)  # the spans by node index
    for node_index, node in enumerate(nodes):
        if node.word_span:
            words_by_token[node.token_index][node_index] = node.word_span
    node_brackets = []
    for bracket in brackets:
        start, end = bracket.span
        first_words = words_by_token[bracket.first_token]
        last_words = words_by_token[bracket.last_token]
        first_candidates = [index for index, span in first_words.items() if span[0] == start and span[1] <= end]
        last_candidates = [index for index, span in last_words.items() if span[1] == end]
        first_node = max(first_candidates, default=min(first_words))
        last_node = max(last_candidates or last_words)
        node_brackets.append(replace(bracket, first_token=first_node, last_token=max(first_node, last_node)))
    return sorted(node_brackets, key=lambda bracket: (bracket.first_token, -bracket.last_token))


def compute_head_positions(node_brackets: Sequence[Bracket], nodes: Sequence[OutputNode]) -> dict[str, int]:
    """Return, by mention id, the 1-based position of the head among the mention's `nodes`. The default is 1."""
    spans_by_mention_id: dict[str, list[Span | None]] = defaultdict(list)
    for bracket in node_brackets:
        members = nodes[bracket.first_token : bracket.last_token + 1]
        spans_by_mention_id[bracket.mention.id] += [node.word_span for node in members if not node.is_range]
    head_positions = {}
    for bracket in node_brackets:
        mention = bracket.mention
        head_start, head_end = mention.head_span or (0, 0)
        spans = list(enumerate(spans_by_mention_id[mention.id], 1))
        exact_positions = [position for position, span in spans if span == (head_start, head_end)]
        overlapping_positions = [
            position for position, span in spans if span and span[0] < head_end and head_start < span[1]
        ]
        head_positions[mention.id] = max(exact_positions or overlapping_positions, default=1)
    return head_positions


def _iterate_nodes(
    bracketed: BracketedArticle, token_range: range, annotation: SentenceAnnotation
) -> Iterator[OutputNode]:
    empty_forms_by_word_id = defaultdict(list)
    for word_id, form in annotation.empty_nodes:
        empty_forms_by_word_id[word_id].append(form)

    def iterate_empty_nodes(word_id: int, token_index: int) -> Iterator[OutputNode]:
        for position, form in enumerate(empty_forms_by_word_id[word_id], 1):
            yield OutputNode(f"{word_id}.{position}", form, token_index)

    word_id = 0
    yield from iterate_empty_nodes(word_id, token_range.start)
    for token_index in token_range:
        start, end = bracketed.token_spans[token_index]
        token_form = bracketed.article.text[start:end]
        words = [(form, span) for form, span in annotation.words if start <= span[0] < end]
        is_multiword = len(words) > 1
        if is_multiword:
            yield OutputNode(f"{word_id + 1}-{word_id + len(words)}", token_form, token_index, is_surface_token=True)
        else:
            words = [(token_form, (start, end))]
        for form, span in words:
            word_id += 1
            yield OutputNode(str(word_id), form, token_index, span, is_surface_token=not is_multiword)
            yield from iterate_empty_nodes(word_id, token_index)
