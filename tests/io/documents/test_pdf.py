import pytest
from fpdf import FPDF

from cdecr.io.documents import pdf as pdf_reader
from tests.io.helpers import assert_read_error, read_articles, read_with_warnings


def build_pdf(*page_texts, password=None):
    """Return a PDF with a page for each of `page_texts`. An empty text gives a page with only a graphic."""
    document = FPDF()
    document.set_title("Mill fire")
    document.set_font("Helvetica")
    if password is not None:
        document.set_encryption(owner_password="owner", user_password=password)
    for text in page_texts:
        document.add_page()
        document.rect(5, 5, 50, 50)
        document.write(text=text)
    return bytes(document.output())


def test_pdf_joins_pages_and_names_page_without_text(write_file):
    path = write_file("a.pdf", build_pdf("Zoë saw the mill", "", "burn on Monday."))
    [article], [warning] = read_with_warnings(path)
    assert article.text == "Zoë saw the mill\nburn on Monday."
    assert article.title == "Mill fire"
    assert article.date is None
    assert warning.startswith(f"{path} has no text on page 2.")


def test_scan_raises(write_file):
    assert_read_error(write_file("a.pdf", build_pdf("", "")), "no text layer.*OCR")


def test_encrypted_pdf_raises(write_file):
    assert_read_error(write_file("a.pdf", build_pdf("Fire.", password="user")), "encrypted")


def test_pdf_that_opens_without_password_is_read(write_file):
    assert read_articles(write_file("a.pdf", build_pdf("Fire.", password="")))[0].text == "Fire."


def test_truncated_pdf_raises(write_file):
    assert_read_error(write_file("a.pdf", build_pdf("Fire.")[:300]), "not valid PDF")


def test_deeply_nested_pdf_raises(write_file):
    content = build_pdf("Fire.").replace(b"trailer\n<<", b"trailer\n<</Nested " + b"[" * 5_000 + b"]" * 5_000)
    assert_read_error(write_file("a.pdf", content), "")


@pytest.mark.parametrize(
    ("limit_name", "pattern"), [("MAX_PDF_PAGES", "2 pages"), ("MAX_MARKUP_BYTES", "decompresses")]
)
def test_pdf_beyond_limit_raises(write_file, monkeypatch, limit_name, pattern):
    monkeypatch.setattr(pdf_reader, limit_name, 1)
    assert_read_error(write_file("a.pdf", build_pdf("Fire.", "Smoke.")), pattern)
