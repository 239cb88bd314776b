import datetime

import docx
import pytest

from tests.io.helpers import read_articles, read_with_warnings

CLASSIC_EXPORT = """Download Request: Tagged Documents: 1-2

                               1 of 2 DOCUMENTS

                                Harnby Courier

                            March 4, 2031 Tuesday
                             Late Edition - Final

Fire destroys mill

BYLINE: Ann Lee

SECTION: NEWS; Pg. 1

LENGTH: 9 words

HARNBY: A fire destroyed the mill.

Two workers fled.

GRAPHIC: The mill.

LOAD-DATE: March 9, 2031

LANGUAGE: ENGLISH

                         Copyright 2031 Harnby Courier

                               2 of 2 DOCUMENTS

                                 Lindow Post

                                 5 March 2031

New edition of May 2030 atlas sold

LENGTH: 4 words

The atlas sold out.

LOAD-DATE: March 9, 2031
"""
UNI_EXPORT = """Date and Time: Monday, June 2, 2031 9:00:00 AM
Job Number: 1
Documents (2)
1. Fire destroys mill
Client/Matter: -None-
Narrowed by:
News
-None-

Fire destroys mill
Harnby Courier
March 4, 2031 Tuesday
Late Edition - Final

Copyright 2031 Harnby Courier All Rights Reserved
Section:\xa0NEWS; Pg. 1
Length:\xa09 words
Byline:\xa0Ann Lee
Body

HARNBY: A fire destroyed the mill.

Two workers fled.

Classification
Language: ENGLISH
Load-Date:\xa0March 9, 2031

End of Document

New edition of May 2030 atlas sold
Lindow Post
5 March 2031
Length: 4 words
Body
The atlas sold out.
Load-Date: March 9, 2031
End of Document
"""


def write_export(path, text):
    if path.suffix == ".docx":
        document = docx.Document()
        for line in text.splitlines():
            document.add_paragraph(line)
        document.save(path)
    elif path.suffix == ".rtf":
        path.write_text("{\\rtf1\\ansi " + text.replace("\xa0", "\\~").replace("\n", "\\par\n") + "}")
    else:
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")


@pytest.mark.parametrize("name", ["a.TXT", "a.docx", "a.rtf"])
@pytest.mark.parametrize("text", [CLASSIC_EXPORT, UNI_EXPORT], ids=["classic", "uni"])
def test_export_is_split_into_articles(tmp_path, name, text):
    path = tmp_path / name
    write_export(path, text)
    [first, second], warnings = read_with_warnings(path)
    assert warnings == [f"{path} is a Nexis export, and was split into 2 article(s)."]
    assert (first.id, first.title, first.date) == (f"{name}:1", "Fire destroys mill", datetime.date(2031, 3, 4))
    assert first.has_generated_id
    assert first.text == "HARNBY: A fire destroyed the mill.\n\nTwo workers fled."
    expected_columns = {"source": "Harnby Courier", "byline": "Ann Lee", "section": "NEWS; Pg. 1", "length": "9 words"}
    assert first.columns == expected_columns
    assert (second.title, second.date) == ("New edition of May 2030 atlas sold", datetime.date(2031, 3, 5))
    assert second.text == "The atlas sold out."
    assert second.columns["source"] == "Lindow Post"


@pytest.mark.parametrize(
    "header", ["Fire\n\n", "HEADLINE: Fire\n\nBODY:\n", "Fire\nLENGTH: 3 words\n"], ids=["no_fields", "labels", "dense"]
)
def test_classic_header_variants(write_file, header):
    text = f"FOCUS - 1 of 1 DOCUMENT\n\nCourier\n\nMarch 4, 2031\n\n{header}A mill burned.\n\nLOAD-DATE: May 9, 2031"
    [article] = read_articles(write_file("a.txt", text))
    assert (article.title, article.text) == ("Fire", "A mill burned.")


@pytest.mark.parametrize("text", [CLASSIC_EXPORT, UNI_EXPORT], ids=["classic", "uni"])
def test_incomplete_date_is_not_replaced_by_load_date(write_file, text):
    articles, warnings = read_with_warnings(write_file("a.txt", text.replace("5 March 2031", "March 2031")))
    assert articles[1].date is None
    assert "article 2 has no date" in warnings[-1]


@pytest.mark.parametrize("text", [CLASSIC_EXPORT, UNI_EXPORT], ids=["classic", "uni"])
def test_html_export_reads_like_text_export(write_file, text):
    paragraphs = [paragraph.replace("\n", "<br>") for paragraph in text.split("\n\n")]
    body = "".join(f"<div><p><span>{paragraph}</span></p></div>" for paragraph in paragraphs)
    actual = read_articles(write_file("a.html", f"<html><head><title>Export</title></head><body>{body}</body></html>"))
    expected = read_articles(write_file("a.txt", text))
    assert len(actual) == 2
    assert [article.model_dump(exclude={"id"}) for article in actual] == [
        article.model_dump(exclude={"id"}) for article in expected
    ]


def test_truncated_export_logs_warning(write_file):
    articles, warnings = read_with_warnings(write_file("a.txt", UNI_EXPORT.removesuffix("End of Document\n")))
    assert len(articles) == 2
    assert "may be truncated" in warnings[0]


@pytest.mark.parametrize("text", ["A memo.\n\nEnd of Document\n", "The clerk read\n1 of 50 DOCUMENTS\naloud."])
def test_separator_alone_is_not_an_export(write_file, text):
    assert [article.text for article in read_articles(write_file("a.txt", text))] == [text]
