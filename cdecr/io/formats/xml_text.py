"""Sanitization of text for the XML writers."""

import re

_INVALID_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def replace_invalid_characters(text: str, replacement: str = "\ufffd") -> str:
    """Return `text` with `replacement` for each character that XML 1.0 forbids."""
    return _INVALID_CHARACTER.sub(replacement, text)
