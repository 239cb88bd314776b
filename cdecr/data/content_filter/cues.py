"""Boilerplate that one article is enough to identify: appeals, walls, teasers, prompts and credits."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cdecr.data.content_filter import cue_patterns
from cdecr.data.content_filter.sentences import Sentence

MAX_CUE_WORDS = 45  # a longer sentence is probably news that was merged with a cue
MAX_HEADLINE_WORDS = 20
MAX_HEADLINES = 10  # after one teaser label
MAX_STUB_WORDS = 15  # outside the cues of a wall

_OPENING_QUOTES = ('"', "'", "\u201c", "\u2018")


def find_cue_sentences(sentences: Sequence[Sentence]) -> set[int]:
    """Return the indices of the `sentences` of one article that have a boilerplate cue or continue one."""
    indices: set[int] = set()
    has_wall = False
    for index, is_quoted in enumerate(_mark_quoted(sentences)):
        sentence = sentences[index]
        if is_quoted or sentence.word_count > MAX_CUE_WORDS:
            continue
        words = sentence.key.split()
        if teaser := cue_patterns.TEASER.match(sentence.text):
            indices.add(index)
            indices.update(_find_headlines(sentences, index, teaser))
        elif _search_keywords(cue_patterns.WALLS, words, sentence.key) and not _is_reported(sentence):
            indices.add(index)
            has_wall = True
        elif _has_cue(sentence, words):
            indices.add(index)
    indices = _add_continuations(sentences, indices)
    if has_wall and _is_stub([sentence for index, sentence in enumerate(sentences) if index not in indices]):
        return set(range(len(sentences)))
    return indices


def _mark_quoted(sentences: Sequence[Sentence]) -> Iterator[bool]:
    """Yield for each sentence whether it starts within quotation marks. A paragraph break closes a quotation."""
    is_open = False
    for sentence in sentences:
        text = sentence.text
        is_open = is_open and not sentence.starts_paragraph
        yield is_open or text.startswith(_OPENING_QUOTES)
        if "\u201c" in text or "\u201d" in text:
            is_open = text.rfind("\u201c") > text.rfind("\u201d")
        elif text.count('"') % 2:
            is_open = not is_open and not text.endswith('"')


def _search_keywords(patterns: Mapping[str, re.Pattern[str]], words: Sequence[str], key: str) -> bool:
    return any(patterns[word].search(key) for word in patterns.keys() & words)


def _is_reported(sentence: Sentence) -> bool:
    return cue_patterns.ATTRIBUTION.search(sentence.key) is not None


def _has_cue(sentence: Sentence, words: Sequence[str]) -> bool:
    if cue_patterns.CREDIT.match(sentence.text):
        return True
    if cue_patterns.LABEL.fullmatch(sentence.key):
        return not sentence.has_terminal_punctuation
    is_match = cue_patterns.PROMPT.match(sentence.key) or _search_keywords(cue_patterns.APPEALS, words, sentence.key)
    return bool(is_match) and not _is_reported(sentence)


def _find_headlines(sentences: Sequence[Sentence], label_index: int, teaser: re.Match[str]) -> range:
    """Return the indices of the headlines that follow the teaser label in sentence `label_index`."""
    is_label_only = teaser.end() == len(teaser.string)
    if not (teaser["list"] or is_label_only):
        return range(0)
    first = label_index + 1
    limit = min(first + MAX_HEADLINES, len(sentences))
    end = first
    while end < limit and sentences[end].word_count <= MAX_HEADLINE_WORDS and not sentences[end].starts_paragraph:
        end += 1
    # Sentences with terminal punctuation are headlines only if they fill the rest of the label's paragraph.
    if end < len(sentences) and not sentences[end].starts_paragraph:
        end = first
    while end < limit and sentences[end].word_count <= MAX_HEADLINE_WORDS:
        if sentences[end].has_terminal_punctuation:
            break
        end += 1
    return range(first, end)


def _add_continuations(sentences: Sequence[Sentence], cue_indices: set[int]) -> set[int]:
    """Extend `cue_indices` over adjacent sentences in which the publisher addresses the reader."""
    indices = set(cue_indices)
    pending = list(cue_indices)
    while pending:
        index = pending.pop()
        for neighbor in (index - 1, index + 1):
            if 0 <= neighbor < len(sentences) and neighbor not in indices and _is_publisher_text(sentences[neighbor]):
                indices.add(neighbor)
                pending.append(neighbor)
    return indices


def _is_publisher_text(sentence: Sentence) -> bool:
    has_terms = _is_addressed_to_reader(sentence) and cue_patterns.PUBLISHER_TERM.search(sentence.key) is not None
    return has_terms and sentence.word_count <= MAX_CUE_WORDS


def _is_addressed_to_reader(sentence: Sentence) -> bool:
    if _is_reported(sentence) or any(mark in sentence.text for mark in '"\u201c\u201d'):
        return False
    return cue_patterns.READER_ADDRESS.search(sentence.text.replace("US", "").lower()) is not None


def _is_stub(remaining: Sequence[Sentence]) -> bool:
    """Return whether the sentences outside a wall's cues are only labels, or addressed to the reader."""
    statements = [sentence for sentence in remaining if not _is_addressed_to_reader(sentence)]
    if len(remaining) > MAX_STUB_WORDS or sum(sentence.word_count for sentence in statements) > MAX_STUB_WORDS:
        return False
    return not any(sentence.text.endswith(".") and not sentence.text.endswith("...") for sentence in statements)
