import pytest

from tests.io.helpers import assert_read_error, read_articles, read_with_warnings
from tests.io.samples import CSV, CSV_ARTICLES

DIALECTS = {
    "standard": CSV,
    "bom_and_crlf": "\ufeff" + CSV.replace("e\n", "e\r\n").replace("t\n", "t\r\n"),
    "semicolon": CSV.replace(",", ";"),
    "tab": CSV.replace(",", "\t"),
    "space_after_delimiter": CSV.replace(",", ", "),
    "sep_directive": "sep=;\n" + CSV.replace(",", ";"),
    "header_case": CSV.replace("id,date,text", "ID, Date ,TEXT"),
    "title_row": 'News, "all" of it, by id, exported, today\n\n' + CSV,
    "empty_rows": CSV.replace("wire\n", "wire\n,,,\n\n") + "\n\n",
    "trailing_delimiter": CSV.replace("e\n", "e,\n").replace("t\n", "t,\n"),
    "repeated_header": CSV.replace("NA,", "id,date,text,source\nNA,"),
    "day_first_dates": CSV.replace("2024-03-15", "15/03/2024 10:30").replace("2024-01-02", "2/1/2024 9:00"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_read_accepts_csv_dialects(write_file, dialect):
    assert read_articles(write_file("a.csv", DIALECTS[dialect])) == CSV_ARTICLES


def test_quotes_are_literal_in_unquoted_tsv(write_file):
    texts = ['"Run," he said.', '"It burns', 'They fled."']
    path = write_file("a.tsv", "id\ttext\n" + "".join(f"{index}\t{text}\n" for index, text in enumerate(texts)))
    assert [article.text for article in read_articles(path)] == texts


def test_title_and_short_rows_log_warnings(write_file):
    path = write_file("a.csv", "News\nid,text,title\na,Fire.\n")
    _, warnings = read_with_warnings(path)
    assert warnings == [
        f"{path}: skipped row 1, which is above the header.",
        f"{path}: 1 row(s), such as row 3, have fewer fields than the header. The missing fields are empty.",
    ]


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        (CSV.replace("A quake", "A, quake"), r"row 3: the row has 5 field\(s\), and the header has 4"),
        ("id,text,title\n1,Fire.,\n2,Fire, smoke.,\n", "row 3: the row has 4"),
        ("id,text\n1,Fire.\nAll fled.\n", "row 3: the row has 1"),
        (CSV.replace("A quake", '"A quake'), r"row 3 \(line 5\): unterminated quoted field"),
        ('id,text\n1,"Fire.\n2,"Quake."\n', r"row 2 \(line 2\): unterminated quoted field"),
    ],
)
def test_malformed_row_error_has_location(write_file, content, pattern):
    assert_read_error(write_file("a.csv", content), pattern)
