"""Printing user text to a terminal."""

import re
from collections.abc import Iterable

import click

# Whitespace, C0 and C1 control characters, and bidirectional overrides and isolates
_UNSAFE_CHARACTERS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def sanitize_line(text: object, width: int | None = None) -> str:
    """Return `text` without line breaks or control characters, truncated to `width` with an ellipsis."""
    line = _UNSAFE_CHARACTERS.sub(" ", str(text)).strip()
    if width is None or len(line) <= width:
        return line
    return f"{line[: width - 1]}…"


def print_warnings(messages: Iterable[str]) -> None:
    """Print each distinct one of `messages` on standard error. The files of one directory may cause the same."""
    for message in dict.fromkeys(messages):
        click.echo(f"Note: {sanitize_line(message)}", err=True)
