"""Text normalization, so that markup, line wraps, unusual spaces and invisible characters affect no prediction.

Training and inference both convert an article with `build_document`.
"""

import re
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace

import numpy as np

from cdecr.algorithms.arrays import Ints
from cdecr.data.article import Article, Kind
from cdecr.data.content_filter.markup import Replacement, can_remove_markup, find_markup
from cdecr.data.document import DiscourseAnnotation, Document, Span
from cdecr.data.sentence_splitting import split_sentences

_INVISIBLE = "\xad\u200b-\u200f\u202a-\u202e\u2060\ufe0f\ufeff"
_EMOJI = "\u2600-\u27bf\U0001f000-\U0001faff"

# Each pattern starts with a character or a class, which lets `re` skip to the candidate offsets.
_INVISIBLE_OR_EMOJI = re.compile(f"[{_INVISIBLE}{_EMOJI}](?P<emoji>(?<=[{_EMOJI}])[{_EMOJI}]*)?")
_IRREGULAR_WHITESPACE = re.compile(r"\s(?:\s+|(?<!. )|\Z)", re.DOTALL)  # all but one space between two words
_BREAK_AFTER_HYPHEN = re.compile(r"\n(?<=\w-\n)(?=\w)")
_WRAPPED_WORD = re.compile(r"\n(?<=\w-\n)\w\S* ")
_SINGLE_LINE_BREAK = re.compile(r"\n(?<!\n\n)(?!\n)")

type SentenceSplitter = Callable[[str], Sequence[Span]]


def build_document(
    article: Article, kind: Kind = "event", sentence_splitter: SentenceSplitter = split_sentences
) -> Document:
    """Return `article` as the models read it: normalized, with all offsets referring to the normalized text.

    Args:
        kind: The kind of the mentions to include.
        sentence_splitter: Returns the sentences of the normalized text. It is not called if `article` has tokens.
    """
    return NormalizedText.from_article(article).to_document(kind, sentence_splitter)


@dataclass(frozen=True)
class NormalizedText:
    """The normalized text of `article`, with the map from its offsets to those of the article.

    Attributes:
        text: It still has its line breaks, which the sentence splitter uses.
        source_starts: The offset in the article of each character of `text`.
        source_ends: The exclusive end in the article of each character; "&eacute;" is one character of `text`.
    """

    article: Article
    text: str
    source_starts: Ints
    source_ends: Ints

    @classmethod
    def from_article(cls, article: Article, protected_spans: Iterable[Span] = ()) -> NormalizedText:
        """Normalize `article`. Its text, mentions and EDUs, and each of `protected_spans`, never become blank."""
        offsets = np.arange(len(article.text))
        normalized = cls(article, article.text, offsets, offsets + 1)
        if can_remove_markup(article):
            normalized = normalized._remove_markup()
        normalized = normalized._remove_invisible_characters(protected_spans)
        normalized = normalized._replace_matches(_IRREGULAR_WHITESPACE, _normalize_whitespace)
        # A word that was wrapped at its hyphen is joined, and its line break moves to the end of the word.
        normalized = normalized._replace_matches(_WRAPPED_WORD, lambda match: match[0][:-1] + "\n")
        return normalized._replace_matches(_BREAK_AFTER_HYPHEN, lambda _: "")

    @property
    def unwrapped_text(self) -> str:
        """`text` without the line breaks within its paragraphs, as the models read it."""
        return _SINGLE_LINE_BREAK.sub(" ", self.text)

    def to_document(self, kind: Kind = "event", sentence_splitter: SentenceSplitter = split_sentences) -> Document:
        """Return the normalized document. `build_document` describes `kind` and `sentence_splitter`."""
        article = self.article
        mentions = []
        for mention in article.get_mentions(kind):
            start, end = self.map_span(mention.start, mention.end)
            mentions.append(mention.model_copy(update={"start": start, "end": end}))
        normalized_fields = {
            "text": self.unwrapped_text,
            "mentions": mentions,
            "token_spans": None,
            "discourse_tree": article.discourse_tree and self.map_discourse(article.discourse_tree),
        }
        sentences = self._map_input_sentences() or sentence_splitter(self.text)
        return article.model_copy(update=normalized_fields).to_document(kind, sentences)

    def map_span(self, start: int, end: int) -> Span:
        """Return the span of `text` for the article's `start` and `end`, without surrounding whitespace.

        If normalization left only whitespace of it, the returned start is not less than the returned end.
        """
        start, end = np.searchsorted(self.source_starts, (start, end)).tolist()
        span_text = self.text[start:end]
        return end - len(span_text.lstrip()), start + len(span_text.rstrip())

    def map_discourse(self, discourse: DiscourseAnnotation) -> DiscourseAnnotation:
        """Return `discourse`, whose EDU starts are offsets in the article, with offsets in `text`."""
        edu_spans = discourse.get_edu_spans(self.article.text)
        return replace(discourse, starts=[self.map_span(start, end)[0] for start, end in edu_spans])

    def _map_input_sentences(self) -> list[Span]:
        if not self.article.token_spans:
            return []
        spans = [self.map_span(start, end) for start, end in self.article.get_sentence_spans()]
        return [(start, end) for start, end in spans if start < end]

    def _remove_markup(self) -> NormalizedText:
        """Remove markup, unless the text would become blank. The second pass is for escaped HTML ("&lt;p&gt;")."""
        stripped = self._apply_replacements(find_markup(self.text))
        if stripped is self:
            return self
        stripped = stripped._apply_replacements(find_markup(stripped.text))
        return self if _is_invisible(stripped.text) else stripped

    def _remove_invisible_characters(self, protected_spans: Iterable[Span]) -> NormalizedText:
        """Remove invisible characters and emoji, except within an annotated span that has nothing else."""
        if not _INVISIBLE_OR_EMOJI.search(self.text):
            return self
        spans = [(0, len(self.text)), *protected_spans]
        spans += [(mention.start, mention.end) for mention in self.article.mentions or ()]
        if self.article.discourse_tree is not None:
            spans += self.article.discourse_tree.get_edu_spans(self.text)
        protected_offsets = {*range(start, end) for start, end in spans if _is_invisible(self.text[start:end])}
        return self._replace_matches(_INVISIBLE_OR_EMOJI, lambda match: _replace_invisible(match, protected_offsets))

    def _replace_matches(
        self, pattern: re.Pattern[str], get_replacement: Callable[[re.Match[str]], str]
    ) -> NormalizedText:
        """Replace each match of `pattern`. `get_replacement` must return a text that is no longer than the match."""
        matches = pattern.finditer(self.text)
        return self._apply_replacements(Replacement(*match.span(), get_replacement(match)) for match in matches)

    def _apply_replacements(self, replacements: Iterable[Replacement]) -> NormalizedText:
        """Return the edited text with its offset map, or `self` if `replacements` is empty."""
        keep_mask = np.ones(len(self.text), bool)
        source_ends = self.source_ends.copy()
        pieces: list[str] = []
        offset = 0
        for start, end, new_text in replacements:
            pieces += [self.text[offset:start], new_text]
            keep_mask[start + len(new_text) : end] = False
            if new_text.strip():
                source_ends[start + len(new_text) - 1] = source_ends[end - 1]
            offset = end
        if not pieces:
            return self
        text = "".join(pieces) + self.text[offset:]
        return NormalizedText(self.article, text, self.source_starts[keep_mask], source_ends[keep_mask])


def _is_invisible(text: str) -> bool:
    """Return whether `text` has only whitespace, invisible characters and emoji."""
    return not _INVISIBLE_OR_EMOJI.sub("", text).strip()


def _replace_invisible(match: re.Match[str], protected_offsets: Set[int]) -> str:
    """Return the replacement of `match`: itself if protected, a space for emoji between two words, or nothing."""
    start, end = match.span()
    if not protected_offsets.isdisjoint(range(start, end)):
        return match[0]
    is_between_words = match.string[start - 1 : start].isalnum() and match.string[end : end + 1].isalnum()
    return " " if match["emoji"] is not None and is_between_words else ""


def _normalize_whitespace(match: re.Match[str]) -> str:
    """Return a space, a line break or a paragraph break for `match`, or nothing at either end of the text."""
    if match.start() == 0 or match.end() == len(match.string):
        return ""
    line_break_count = len(f".{match[0]}.".splitlines()) - 1
    return "\n" * min(line_break_count, 2) or " "
