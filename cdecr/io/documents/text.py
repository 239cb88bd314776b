"""A reader of plain text files, and the conversion of any file's text into articles."""

from collections.abc import Iterator

from cdecr.data.article import MAX_CHARACTERS
from cdecr.errors import InputError
from cdecr.io.documents.limits import MAX_MARKUP_BYTES, check_file_size
from cdecr.io.documents.nexis import is_nexis_export, parse_nexis_export
from cdecr.io.input_file import InputFile
from cdecr.io.records import LocatedArticle

TEXT_SUFFIXES = (".txt", ".md", ".text")


def read_plain_text(file: InputFile) -> Iterator[LocatedArticle]:
    """Read `file` as one article with its exact text, or as a Nexis export."""
    check_file_size(file.path, MAX_MARKUP_BYTES)
    return split_articles(file, file.read_text())


def split_articles(file: InputFile, text: str, title: str | None = None) -> Iterator[LocatedArticle]:
    """Yield the articles of `file` if its `text` is a Nexis export, or else one article with `text` and `title`."""
    if is_nexis_export(text):
        yield from parse_nexis_export(file, text)
    elif len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{file.path} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,} characters. Split it."
        )
    else:
        yield file.make_article("", id=file.name, text=text, title=title)
