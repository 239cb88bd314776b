import openpyxl
import pandas as pd
import pytest

from cdecr.errors import InputError
from cdecr.io.corrections import CORRECTION_COLUMNS, read_corrections

HEADER = ",".join(CORRECTION_COLUMNS)
CSV = f"{HEADER}\nsame,007,2,6,fire,,,,a [blaze] at,\nlabel,,,,café,,,,,'=1 dead\n"
EXPECTED = [
    ["same", "007", 2, 6, "fire", None, None, None, "a [blaze] at", None],
    ["label", None, None, None, "café", None, None, None, None, "=1 dead"],
]
VARIANTS = {
    "clean": CSV.encode(),
    "bom-crlf": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "semicolon": CSV.replace(",", ";").encode(),
    "utf-16-tab": CSV.replace(",", "\t").encode("utf-16"),
    "cp1252": CSV.encode("cp1252"),
    "letter-case": CSV.replace(HEADER, HEADER.upper().replace("_", " ")).replace("same", " Same").encode(),
    "title-and-empty-rows": ("My corrections\n\n" + CSV.replace("\n", "\n,,,,,,,,,\n\n")).encode(),
    "float-offsets": CSV.replace("2,6", "2.0,6.0").encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_csv_dialects(tmp_path, variant):
    path = tmp_path / "corrections.CSV"
    path.write_bytes(VARIANTS[variant])
    assert read_corrections(path).to_numpy().tolist() == EXPECTED


def test_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Action", "Doc ID", "Start", "End", "Value"])
    workbook.active.append(["note", 7, 2, 6, 2031])
    workbook.save(tmp_path / "fixes.xlsx")
    rows = read_corrections(str(tmp_path / "fixes.xlsx")).to_numpy().tolist()
    assert rows == [["note", "7", 2, 6, None, None, None, None, None, "2031"]]


def test_data_frame_with_outcomes_and_empty_row(caplog):
    frame = pd.DataFrame([*EXPECTED, [None] * 10], columns=CORRECTION_COLUMNS).assign(status="applied", cause=None)
    assert read_corrections(frame).to_numpy().tolist() == EXPECTED
    assert read_corrections(frame.convert_dtypes()).index.tolist() == ["corrections, row 1", "corrections, row 2"]
    assert not caplog.messages


def test_unknown_column_is_named(caplog):
    read_corrections(pd.DataFrame({"action": ["ignore"], "text": ["fire"], "docid": ["a"]}))
    assert caplog.messages == ["corrections: skipped the unknown column(s) 'docid'."]


@pytest.mark.parametrize("content", ["", f"{HEADER}\n"], ids=["empty", "header"])
def test_file_without_rows(tmp_path, content):
    (tmp_path / "c.csv").write_text(content)
    assert read_corrections(tmp_path / "c.csv").shape == (0, len(CORRECTION_COLUMNS))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("merge,a,2,6,,,,,,", "action is 'merge'; expected one of same, different"),
        (",a,2,6,,,,,,", "action is ''"),
        ("same,a,2,6,,,,,,", "other_text is empty"),
        ("ignore,a,,,,,,,,", "text is empty"),
        ("ignore,a,2,,fire,,,,,", "only one of start and end"),
        ("ignore,a,6,2,,,,,,", "start=6 and end=2"),
        ("ignore,a,-1,2,,,,,,", "start is '-1'"),
        ("ignore,a,1,99999999999,,,,,,", "end is '99999999999'"),
        ("ignore,,2,6,fire,,,,,", "doc_id is empty"),
        ("ignore,a,2,6,,,,,,why", "value is 'why', but 'ignore' takes none"),
        ("label,a,2,6,,Mill fire,,,,", "other_doc_id is 'Mill fire', but 'label' takes none"),
        ("note,a,2,6,,,,,,", "value is empty"),
    ],
)
def test_malformed_row_is_named(tmp_path, row, cause):
    (tmp_path / "c.csv").write_text(f"{HEADER}\n\n{row}\n")
    with pytest.raises(InputError, match=f"c.csv, row 3: {cause}"):
        read_corrections(tmp_path / "c.csv")


@pytest.mark.parametrize(
    ("name", "cause"), [("a.csv", "has no column 'action'"), ("a.doc", "suffixes"), ("missing.csv", "Check the path")]
)
def test_wrong_file_is_named(tmp_path, name, cause):
    for existing_name in ("a.csv", "a.doc"):
        (tmp_path / existing_name).write_text("id,text\na,A fire.\n")
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_corrections(tmp_path / name)
