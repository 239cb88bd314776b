"""spaCy's `Doc`s as input. spaCy is optional, and is imported only if the caller has imported it."""

import re
import sys
from bisect import bisect_right
from itertools import groupby
from typing import TypeIs

lazy from spacy.tokens import Doc

from cdecr.data.document import Span
from cdecr.data.sentence_splitting import split_sentences

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def is_spacy_doc(value: object) -> TypeIs[Doc]:
    """Return whether `value` is a `Doc`, without importing spaCy."""
    return "spacy.tokens" in sys.modules and isinstance(value, Doc)


def build_token_spans(doc: Doc) -> list[list[Span]]:
    """Return the tokens of `doc` by sentence, as in `Article.token_spans`. Whitespace tokens are omitted.

    The sentences are those of `doc`, also split at blank lines, as spaCy often attaches a headline to the first
    sentence. If `doc` has none, they are those of `split_sentences`.
    """
    text = doc.text
    if doc.has_annotation("SENT_START"):
        paragraph_starts = [match.end() for match in _BLANK_LINE.finditer(text)]
        sentence_starts = sorted([*(sentence.start_char for sentence in doc.sents), *paragraph_starts])
    else:
        sentence_starts = [start for start, _ in split_sentences(text)]
    token_spans = [(token.idx, token.idx + len(token)) for token in doc if token.text.strip()]
    sentences = groupby(token_spans, key=lambda span: bisect_right(sentence_starts, span[0]))
    return [list(spans) for _, spans in sentences]
