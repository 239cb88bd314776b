"""The sentence representation that the boilerplate rules share."""

import re
import string
from typing import NamedTuple

from cdecr.data.document import Document

MIN_PROSE_WORDS = 3  # in lower case

_BYLINE = re.compile(r"(?:By|BY) [A-Z][\w.]* [A-Z]")
_SEPARATORS = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_TYPOGRAPHIC_PUNCTUATION = re.compile("[\u2010-\u205e\xab\xbb]")
_TERMINAL_PUNCTUATION = re.compile("[.!?\u2026][\"'\u2019\u201d)\\]]*\\Z")


class Sentence(NamedTuple):
    """`key` is the sentence's lower-case words without punctuation, separated by single spaces."""

    text: str
    key: str
    word_count: int
    starts_paragraph: bool

    @property
    def has_terminal_punctuation(self) -> bool:
        return _TERMINAL_PUNCTUATION.search(self.text[-5:]) is not None

    @property
    def is_prose(self) -> bool:
        """Whether this is running text, and not a byline, a dateline or a heading."""
        if not self.has_terminal_punctuation or _BYLINE.match(self.text):
            return False
        return sum(word.islower() for word in self.text.split()) >= MIN_PROSE_WORDS


def extract_sentences(document: Document) -> list[Sentence]:
    """Return a `Sentence` for each span of `document.sentences`."""
    sentences: list[Sentence] = []
    previous_end = 0
    for start, end in document.sentences:
        text = document.text[start:end]
        words = _TYPOGRAPHIC_PUNCTUATION.sub(" ", text).lower().encode().translate(_SEPARATORS).split()
        starts_paragraph = not sentences or document.text.count("\n", previous_end, start) > 1
        sentences.append(Sentence(text, b" ".join(words).decode(), len(words), starts_paragraph))
        previous_end = end
    return sentences
