"""The assignment of a CoNLL document's tokens to the sentences and paragraphs of one article."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cdecr.data.document import Span
from cdecr.io.detokenization import DetokenizedText, detokenize


class LayoutSentence(NamedTuple):
    token_indices: list[int]  # into the tokens of the CoNLL document
    words: list[str]
    speaker: str | None = None


@dataclass(frozen=True)
class TokenLayout:
    """The words of one article. A CoNLL document may contain several articles, and tokens that belong to none."""

    id: str
    sentences: Sequence[LayoutSentence]
    paragraph_starts: frozenset[int] = frozenset()  # sentence indices
    date: str | None = None

    def detokenize(self) -> tuple[DetokenizedText, dict[int, Span]]:
        """Return the text, and the character span of each token by its index in the CoNLL document."""
        detokenized = detokenize([sentence.words for sentence in self.sentences], self.paragraph_starts)
        token_indices = [*sentence.token_indices for sentence in self.sentences]
        token_spans = [*spans for spans in detokenized.token_spans]
        return detokenized, dict(zip(token_indices, token_spans, strict=True))
