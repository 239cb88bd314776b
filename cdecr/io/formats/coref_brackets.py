"""Articles as tokens with brackets around their mentions, for the CoNLL-2012 and CoNLL-U writers."""

import logging
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from cdecr.data.article import Article, Mention
from cdecr.data.document import Span

logger = logging.getLogger(__name__)

_TOKEN = re.compile(r"\w+|\S")

# Templates of warnings, for a count.
_BLANK_DOCUMENTS = "Skipped {} document(s) without text"
_FILLED_GAPS = "Wrote {} discontinuous mention(s) without their gaps"
_DUPLICATE_SPANS = "Skipped {} mention(s) with a duplicate span"
_CROSSING_BRACKETS = "Skipped {} mention(s) whose brackets would cross others of the same cluster"

type _TokenRange = tuple[int, int]  # the first and the last token index, inclusive


@dataclass(frozen=True)
class Bracket:
    """A pair of brackets around a mention, or around one part of a discontinuous mention."""

    first_token: int
    last_token: int  # inclusive
    cluster_number: int
    mention: Mention
    span: Span  # in characters
    part_label: str  # such as `[1/2]`; empty for a continuous mention

    @property
    def is_single_token(self) -> bool:
        return self.first_token == self.last_token


class TokenBrackets(NamedTuple):
    opening: list[Bracket]  # outermost first
    closing: list[Bracket]  # innermost first, without single-token brackets


@dataclass(frozen=True)
class BracketedArticle:
    article: Article
    token_spans: list[Span]
    sentence_starts: set[int]  # token indices
    brackets: list[Bracket]  # sorted by first token, outer before inner

    @property
    def sentence_ranges(self) -> list[range]:
        """The token indices of each sentence."""
        bounds = [*sorted(self.sentence_starts), len(self.token_spans)]
        return [range(start, end) for start, end in pairwise(bounds)]


def group_brackets(brackets: Sequence[Bracket], token_count: int) -> list[TokenBrackets]:
    """Return the `brackets` that open and close at each of `token_count` tokens."""
    token_brackets = [TokenBrackets([], []) for _ in range(token_count)]
    for bracket in brackets:
        token_brackets[bracket.first_token].opening.append(bracket)
        if not bracket.is_single_token:
            token_brackets[bracket.last_token].closing.insert(0, bracket)
    return token_brackets


def build_brackets(articles: Sequence[Article], *, corefud: bool) -> list[BracketedArticle]:
    """Tokenize `articles` and bracket their mentions. Warn about everything that brackets cannot represent.

    Only `corefud` supports discontinuous mentions, duplicate spans, and a mention that ends at the token where the
    next one of its cluster starts. With `corefud`, an article with `sentence_annotations` keeps its tokens and
    sentences, and a mention is extended to whole tokens.
    """
    builder = _BracketBuilder(corefud)
    bracketed_articles = []
    for article in articles:
        if article.text.strip():
            bracketed_articles.append(builder.build_article(article))
        else:
            builder.ids_by_warning[_BLANK_DOCUMENTS].append(article.id)
    for template, ids in builder.ids_by_warning.items():
        logger.warning("%s, such as %r.", template.format(len(ids)), ids[0])
    return bracketed_articles


class _BracketBuilder:
    """Holds the cluster numbers and the warnings, which all articles of one file share."""

    def __init__(self, corefud: bool) -> None:
        self.corefud = corefud
        self.cluster_numbers: dict[object, int] = {}
        self.ids_by_warning: dict[str, list[str]] = defaultdict(list)

    def build_article(self, article: Article) -> BracketedArticle:
        keeps_segmentation = self.corefud and article.sentence_annotations is not None
        token_spans, sentence_starts = _tokenize_article(article, split_tokens=not keeps_segmentation)
        brackets = []
        written_ranges: set[tuple[_TokenRange, ...]] = set()
        # For each cluster and continuity, a stack with the last token of each bracket that is still open.
        open_bracket_ends: dict[object, list[int]] = defaultdict(list)
        for mention, token_ranges in _align_mentions(article, token_spans):
            qualified_id = f"{article.id}:{mention.id}"
            first_token = token_ranges[0][0]
            last_token = token_ranges[-1][1]
            if len(token_ranges) > 1 and not self.corefud:
                self.ids_by_warning[_FILLED_GAPS].append(qualified_id)
                token_ranges = [(first_token, last_token)]
            is_discontinuous = len(token_ranges) > 1
            cluster_key = mention.kind, mention.cluster or (article.id, mention.id)
            enclosing_ends = open_bracket_ends[cluster_key, is_discontinuous]
            self._pop_closed_brackets(enclosing_ends, first_token, last_token)

            if tuple(token_ranges) in written_ranges and not self.corefud:
                self.ids_by_warning[_DUPLICATE_SPANS].append(qualified_id)
            elif enclosing_ends and (enclosing_ends[-1] < last_token or is_discontinuous):
                self.ids_by_warning[_CROSSING_BRACKETS].append(qualified_id)
            else:
                enclosing_ends.append(last_token)
                written_ranges.add(tuple(token_ranges))
                if not keeps_segmentation:
                    sentence_starts.difference_update(range(first_token + 1, last_token + 1))  # none within a mention
                cluster_number = self.cluster_numbers.setdefault(cluster_key, len(self.cluster_numbers) + 1)
                for part_number, (first, last) in enumerate(token_ranges, 1):
                    part_label = f"[{part_number}/{len(token_ranges)}]" if is_discontinuous else ""
                    span = mention.spans[part_number - 1] if is_discontinuous else (mention.start, mention.end)
                    brackets.append(Bracket(first, last, cluster_number, mention, span, part_label))
        brackets.sort(key=lambda bracket: (bracket.first_token, -bracket.last_token))
        return BracketedArticle(article, token_spans, sentence_starts, brackets)

    def _pop_closed_brackets(self, enclosing_ends: list[int], first_token: int, last_token: int) -> None:
        """Pop the brackets that close before a mention from `first_token` to `last_token` opens."""
        # CorefUD writes a token's closing brackets before the opening bracket of a multi-token mention.
        min_open_end = first_token + 1 if self.corefud and first_token < last_token else first_token
        while enclosing_ends and enclosing_ends[-1] < min_open_end:
            enclosing_ends.pop()


def _tokenize_article(article: Article, *, split_tokens: bool) -> tuple[list[Span], set[int]]:
    """Return the token spans of `article`, and each sentence's first token index.

    `split_tokens` splits tokens at mention boundaries.
    Without `article.token_spans`, a token is a run of word characters or one other character.
    """
    text = article.text
    sentences = article.token_spans or [
        [match.span() for match in _TOKEN.finditer(text, start, end)] for start, end in article.get_sentence_spans()
    ]
    boundaries = sorted({*span for mention in article.mentions or () for span in mention.spans}) if split_tokens else []
    token_spans: list[Span] = []
    sentence_starts = set()
    for sentence in sentences:
        sentence_starts.add(len(token_spans))
        for token_start, token_end in sentence:
            inner_boundaries = boundaries[bisect_right(boundaries, token_start) : bisect_left(boundaries, token_end)]
            for start, end in pairwise([token_start, *inner_boundaries, token_end]):
                piece = text[start:end]
                if piece.strip():
                    token_spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return token_spans, sentence_starts


def _align_mentions(article: Article, token_spans: Sequence[Span]) -> list[tuple[Mention, list[_TokenRange]]]:
    """Return each mention with the token range of each of its parts, sorted by first token, outer before inner."""
    token_starts = [start for start, _ in token_spans]
    token_ends = [end for _, end in token_spans]

    def find_token_range(span: Span) -> _TokenRange:
        return bisect_right(token_ends, span[0]), bisect_left(token_starts, span[1]) - 1

    def get_sort_key(aligned_mention: tuple[Mention, list[_TokenRange]]) -> tuple[int, int]:
        _, token_ranges = aligned_mention
        return token_ranges[0][0], -token_ranges[-1][1]

    aligned_mentions = [(mention, list(map(find_token_range, mention.spans))) for mention in article.mentions or ()]
    return sorted(aligned_mentions, key=get_sort_key)
