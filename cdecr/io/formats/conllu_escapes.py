"""CoNLL-U's escape sequences for whitespace, in `SpacesAfter`, `SpacesBefore` and comments."""

import re

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "\\": "\\\\"}
_CHARACTERS_BY_ESCAPE = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE_SEQUENCE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|.)")


def encode_escapes(text: str, *, keep_spaces: bool = False) -> str:
    """Escape backslashes and whitespace in `text`, except U+0020 with `keep_spaces`."""

    def escape_character(match: re.Match[str]) -> str:
        character = match[0]
        if keep_spaces and character == " ":
            return character
        return _ESCAPES.get(character, rf"\u{ord(character):04X}")

    return re.sub(r"[\s\\]", escape_character, text)


def decode_escapes(text: str) -> str:
    """Invert `encode_escapes`. Unknown escape sequences in `text` remain unchanged."""

    def decode_sequence(match: re.Match[str]) -> str:
        sequence, code_point = match.group(0, 1)
        return chr(int(code_point, 16)) if code_point else _CHARACTERS_BY_ESCAPE.get(sequence, sequence)

    return _ESCAPE_SEQUENCE.sub(decode_sequence, text)
