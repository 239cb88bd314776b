"""Detokenization of corpora, so that the encoder receives text with the spacing that it was pretrained on."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cdecr.data.document import Span

_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]}\u2019\u201d]+|-|''|n['\u2019]t|['\u2019](s|re|ve|ll|d|m)?", re.IGNORECASE)
_NO_SPACE_AFTER = re.compile(r"[(\[{$\u00a3\u2018\u201c-]|``")


@dataclass(frozen=True)
class DetokenizedText:
    """A text and the character spans of its tokens, grouped by sentence."""

    text: str
    token_spans: list[list[Span]]

    @property
    def sentence_spans(self) -> list[Span]:
        return [(spans[0][0], spans[-1][1]) for spans in self.token_spans]


def detokenize(sentences: Sequence[Sequence[str]], paragraph_starts: Collection[int] = ()) -> DetokenizedText:
    """Join the tokens of `sentences`, unmodified, with English spacing.

    A blank line precedes each sentence whose index is in `paragraph_starts`.
    """
    text = ""
    token_spans = []
    for sentence_index, sentence in enumerate(sentences):
        if sentence_index > 0:
            text += "\n\n" if sentence_index in paragraph_starts else " "
        spans = []
        omit_space = True
        is_in_quotation = False
        for token in sentence:
            is_opening_quote = token == '"' and not is_in_quotation
            is_closing_quote = token == '"' and is_in_quotation
            if token == '"':
                is_in_quotation = not is_in_quotation
            if not (omit_space or is_closing_quote or _NO_SPACE_BEFORE.fullmatch(token)):
                text += " "
            spans.append((len(text), len(text) + len(token)))
            text += token
            omit_space = is_opening_quote or bool(_NO_SPACE_AFTER.fullmatch(token))
        token_spans.append(spans)
    return DetokenizedText(text, token_spans)
