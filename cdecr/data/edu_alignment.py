"""Alignment of EDUs with a text that is tokenized differently."""

from collections.abc import Sequence

from cdecr.algorithms.arrays import compute_offsets


def keep_alphanumeric(text: str) -> str:
    """Return the letters and digits of `text`, which all of its tokenizations have in common."""
    return "".join(filter(str.isalnum, text))


def find_edu_starts(text: str, edus: Sequence[str]) -> list[int]:
    """Return the offset in `text` of each of `edus`, which together have the same letters and digits as `text`.

    If the punctuation differs, an EDU starts at its first letter or digit.
    """
    has_same_punctuation = _remove_whitespace(text) == _remove_whitespace("".join(edus))
    filter_characters = _remove_whitespace if has_same_punctuation else keep_alphanumeric
    character_offsets = [offset for offset, character in enumerate(text) if filter_characters(character)]
    character_offsets.append(len(text))
    edu_lengths = [len(filter_characters(edu)) for edu in edus]
    return [character_offsets[index] for index in compute_offsets(edu_lengths)[:-1]]


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())
