"""Sentence splitting of raw text."""

import re

lazy from syntok import segmenter
lazy from syntok.tokenizer import Tokenizer

from cdecr.data.document import Span

MAX_WRAP_WIDTH = 132  # a text with a longer line is not hard-wrapped
MIN_WRAPPED_LINE_FRACTION = 0.7  # of the longest line; a shorter line was not ended by wrapping

_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![^\S\n]*\n))*")
_TITLE = re.compile(r"\b(?:Gov|Rep|Reps|Sens|Lt|Sgt|Cpl|Maj|Det|Supt|Rev|Pres)\.\s+")  # those that syntok lacks
_LINE = re.compile(r"(?m)^(?P<line>.*)\n(?=[^\S\n]*(?P<next_word>\S+))")

# syntok decides a boundary from the tokens next to a terminal, and from at most 51 tokens after an opening bracket.
# So it never reads the `interior` of a run of plain words that is further from a bracket.
_BRACKET = r"(\[{\u2329-\uffff"  # a superset of syntok's opening brackets
_PLAIN_WORD = r"""[A-Za-z0-9,:$%&/'"\u2013\u2014\u2018\u2019\u201c\u201d-]++"""
_BRACKET_CONTEXT_OR_WORD_RUN = re.compile(
    rf"""(?:[{_BRACKET}] (?:[^\s{_BRACKET}]*+ \s++){{0,60}}+ [^\s{_BRACKET}]*+)++
    | (?<!\S) (?P<first_word>{_PLAIN_WORD}) (?P<interior>(?:\ {_PLAIN_WORD})+) (?=\ {_PLAIN_WORD}(?!\S))""",
    re.VERBOSE,
)


def split_sentences(text: str) -> list[Span]:
    """Return sentence spans that cover all of `text` but the whitespace between them. A blank line ends a sentence."""
    max_line_length = max(map(len, text.split("\n")))
    tokenizer = Tokenizer(replace_not_contraction=False)
    spans = []
    for paragraph in _PARAGRAPH.finditer(text):
        paragraph_text = paragraph[0]
        starts = _find_sentence_starts(paragraph_text, tokenizer, max_line_length)
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            start_in_text = paragraph.start() + start
            length = len(paragraph_text[start:end].rstrip())
            spans.append((start_in_text, start_in_text + length))
    return spans


def _find_sentence_starts(paragraph: str, tokenizer: Tokenizer, max_line_length: int) -> list[int]:
    sentences = list(segmenter.segment(tokenizer.tokenize(_mask_interior_words(paragraph))))
    starts = {0}
    starts.update(tokens[0].offset for tokens in sentences[1:] if tokens[0].value)
    for match in _LINE.finditer(paragraph) if "\n" in paragraph else ():
        if _is_sentence_final_line(match["line"], match["next_word"], max_line_length):
            starts.add(match.start("next_word"))
    starts -= {title.end() for title in _TITLE.finditer(paragraph)}
    return sorted(starts)


def _mask_interior_words(paragraph: str) -> str:
    """Overwrite with spaces the words that cannot affect a boundary, as syntok's time is linear in the token count."""

    def mask_interior(match: re.Match[str]) -> str:
        return match["first_word"].ljust(len(match[0])) if match["interior"] else match[0]

    return _BRACKET_CONTEXT_OR_WORD_RUN.sub(mask_interior, paragraph)


def _is_sentence_final_line(line: str, next_word: str, max_line_length: int) -> bool:
    """A heading or a list item has no period. Unlike a wrapped line, it ends although `next_word` would fit."""
    if next_word[0].islower():
        return False
    return max_line_length > MAX_WRAP_WIDTH or len(line) + len(next_word) < MIN_WRAPPED_LINE_FRACTION * max_line_length
