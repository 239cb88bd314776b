import io
import zipfile

import docx
import pytest
from docx.oxml import OxmlElement

from cdecr.io.documents import docx as docx_reader
from tests.io.helpers import assert_read_error, read_articles, read_with_warnings
from tests.io.samples import build_zip


def save_document(document, tmp_path):
    path = tmp_path / "a.docx"
    document.save(path)
    return path


def append_wrapped_run(paragraph, tag, text):
    wrapper = OxmlElement(tag)
    wrapper.append(paragraph.add_run(text).element)
    paragraph._p.append(wrapper)


def build_edited_docx(replacements):
    """Return a document with the text `Fire.`, after applying `replacements` (old to new) to its main part."""
    document = docx.Document()
    document.add_paragraph("Fire.")
    stream = io.BytesIO()
    document.save(stream)
    with zipfile.ZipFile(stream) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for old, new in replacements.items():
        members["word/document.xml"] = members["word/document.xml"].replace(old.encode(), new.encode())
    return build_zip(members)


def test_docx_keeps_paragraphs_tables_and_hyperlinks_in_order(tmp_path):
    document = docx.Document()
    document.add_heading("Mill fire", 0)
    paragraph = document.add_paragraph("A fire at ")
    append_wrapped_run(paragraph, "w:hyperlink", "the mill")
    append_wrapped_run(paragraph, "w:del", " was small")
    append_wrapped_run(paragraph, "w:ins", " spread.")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Damage"
    table.cell(1, 0).text = "Roof"
    table.cell(1, 1).add_table(1, 1).cell(0, 0).text = "Lost"
    document.add_paragraph("Zoë fled.")
    [article] = read_articles(save_document(document, tmp_path))
    assert article.text == "Mill fire\n\nA fire at the mill spread.\n\nDamage\n\nRoof\n\nLost\n\nZoë fled."
    assert article.title == "Mill fire"
    assert article.date is None


def test_docx_warns_about_footnotes(write_file):
    path = write_file("a.docx", build_edited_docx({"</w:r>": '<w:footnoteReference w:id="2"/></w:r>'}))
    [article], warnings = read_with_warnings(path)
    assert article.title is None
    assert warnings == [f"{path}: its footnotes are not read."]


def test_docx_does_not_resolve_external_entity(write_file):
    entity_path = write_file("entity.txt", "external")
    doctype = f'<!DOCTYPE document [<!ENTITY name SYSTEM "{entity_path.as_uri()}">]>'
    content = build_edited_docx({"<w:document": f"{doctype}<w:document", "Fire.": "Fire.&name;"})
    assert read_articles(write_file("a.docx", content))[0].text == "Fire."


@pytest.mark.parametrize("depth", [220, 5_000])
def test_deeply_nested_docx_raises(write_file, depth):
    content = build_edited_docx({"<w:p>": "<w:sdt>" * depth + "<w:p>", "</w:p>": "</w:p>" + "</w:sdt>" * depth})
    assert_read_error(write_file("a.docx", content), "nesting depth")


def test_docx_beyond_decompressed_limit_raises(write_file, monkeypatch):
    monkeypatch.setattr(docx_reader, "MAX_MARKUP_BYTES", 100_000)
    assert_read_error(write_file("a.docx", build_edited_docx({})), "decompresses to")


def test_encrypted_docx_raises(write_file):
    assert_read_error(write_file("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), "encrypted")


def test_docx_without_text_raises(tmp_path):
    assert_read_error(save_document(docx.Document(), tmp_path), "no text")
