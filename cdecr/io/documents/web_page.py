"""A reader of saved web pages."""

from collections.abc import Iterator

lazy from trafilatura.utils import decode_file

from cdecr.errors import InputError
from cdecr.io.documents.html import extract_article, extract_page_text
from cdecr.io.documents.limits import MAX_MARKUP_BYTES, check_file_size
from cdecr.io.documents.nexis import is_nexis_export, parse_nexis_export
from cdecr.io.input_file import InputFile, NoDocumentsError
from cdecr.io.records import LocatedArticle

HTML_SUFFIXES = (".html", ".htm", ".xhtml")


def read_web_page(file: InputFile) -> Iterator[LocatedArticle]:
    """Read the page `file` as one article, or as a Nexis export.

    trafilatura decodes the page, unless `options.encoding` is not UTF-8.
    """
    check_file_size(file.path, MAX_MARKUP_BYTES)
    html = decode_file(file.read_bytes(), MAX_MARKUP_BYTES) if file.options.encoding == "utf-8" else file.read_text()
    if html.count("\0") > len(html) / 1000:
        raise InputError(f"{file.path} has NUL bytes, so it is not HTML. Save the page again, or pass --encoding.")
    html = html.removeprefix("\ufeff")
    page_text = extract_page_text(html, str(file.path))
    if is_nexis_export(page_text):
        yield from parse_nexis_export(file, page_text)
        return
    article = extract_article(html, str(file.path))
    if not article.text:
        raise NoDocumentsError(
            f"{file.path} has no article text. If a script loads the text, save the complete page from a browser."
        )
    yield file.make_article("", id=file.name, text=article.text, title=article.title, date=article.date)
