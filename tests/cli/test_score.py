import json

import pandas as pd
import pytest

from tests.cli.helpers import compute_scores, run_command
from tests.io.helpers import CASES_DIRECTORY

HEADER = "doc_id,start,end,cluster_id\n"
KEY = HEADER + "007,0,4,NA\n007,9,12,NA\nb,0,4,NA\nb,6,9,x\n"
RESPONSE = HEADER + "007,0,4,1\n007,9,12,1\nb,0,4,2\nb,6,9,3\n"
CONLL_METRICS = ("muc", "b3", "ceafe")


@pytest.fixture
def write_files(tmp_path):
    def write_key_and_response(key=KEY, response=RESPONSE, suffix=".csv"):
        key_path = tmp_path / f"key{suffix}"
        key_path.write_bytes(key.encode())
        response_path = tmp_path / f"response{suffix}"
        response_path.write_bytes(response.encode())
        return key_path, response_path

    return write_key_and_response


def format_conll(**brackets_by_name):
    """Return a CoNLL file with a document for each name, and a token for each of its space-separated brackets."""
    lines = []
    for name, brackets in brackets_by_name.items():
        lines.append(f"#begin document ({name});")
        lines += [f"word {bracket}" for bracket in brackets.split()]
        lines.append("#end document")
    return "\n".join([*lines, ""])


def test_score_matches_reference_scorer(find_public_data):
    directory = find_public_data("scorer-cases")
    cases = json.loads((directory / "expected.json").read_text())
    assert len(cases) == 36
    for response_name, expected in cases.items():
        scores = compute_scores(directory / expected["key"], directory / response_name)
        for metric in CONLL_METRICS:
            assert scores[metric] == pytest.approx(expected[metric], abs=1e-3), (response_name, metric)


@pytest.mark.parametrize(("system", "expected"), [("oracle", [90.8, 86.3, 85.0]), ("lemma", [80.0, 77.3, 71.7])])
def test_score_matches_published_results(find_public_data, system, expected):
    directory = find_public_data("peer-output")
    scores = compute_scores(directory / "ecb_test.key", directory / f"ecb_test_{system}.response")
    assert [round(scores[metric]["f1"], 1) for metric in CONLL_METRICS] == expected


def test_score_prints_table_or_json(write_files):
    assert "MUC         100.00   50.00   66.67" in run_command("score", *write_files()).stdout
    assert list(compute_scores(*write_files())) == ["muc", "b3", "ceafe", "lea", "conll"]


def test_singletons_are_dropped_from_both_files(write_files):
    assert compute_scores(*write_files(), "--singletons", "drop")["ceafe"] == {"precision": 80, "recall": 80, "f1": 80}


@pytest.mark.parametrize(
    "key",
    [
        KEY.replace(",", ";"),
        KEY.replace(",", "\t"),
        "\ufeff" + KEY.replace("\n", "\r\n"),
        KEY.replace(HEADER, "Doc ID, Start, END, Cluster ID\n"),
        "Gold events\n\n" + KEY.replace("x\n", "x\n,,,\n\n"),
    ],
)
def test_score_accepts_csv_dialects(write_files, key):
    assert compute_scores(*write_files(key)) == compute_scores(*write_files())


def test_ids_are_unicode_normalized(write_files):
    assert compute_scores(*write_files(KEY.replace("b,", "\u00eb,"), KEY.replace("b,", "e\u0308,")))["conll"] == 100


def test_parquet_and_csv_give_equal_scores(write_files, tmp_path):
    key_path, response_path = write_files()
    parquet_path = tmp_path / "response.parquet"
    pd.read_csv(response_path, dtype={"doc_id": str}).to_parquet(parquet_path)
    assert compute_scores(key_path, parquet_path) == compute_scores(key_path, response_path)


def test_empty_tables_score_zero(write_files):
    assert compute_scores(*write_files(HEADER, HEADER))["conll"] == 0


def test_score_warns_about_duplicate_mentions_and_missing_documents(write_files):
    key_path, response_path = write_files(response=HEADER + "b,0,4,1\nb,0,4,2\n")
    assert run_command("score", key_path, response_path).stderr.splitlines() == [
        f"Note: {response_path} repeats a mention 1 time(s). Each counts once, in its first cluster.",
        f"Note: {response_path} has no mention in 1 of the other file's documents, such as 007.",
    ]


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        (KEY.replace("9,12", "nine,12"), "key.csv, row 3: start must be a non-negative integer"),
        (KEY.replace("9,12", "1.000,1.003"), "key.csv, row 3: start must be a non-negative integer"),
        (KEY.replace(",x", ","), "key.csv, row 5: cluster_id must not be empty"),
        (KEY.replace("doc_id", "file"), "key.csv needs exactly one column doc_id"),
        ("", "key.csv has no header"),
    ],
)
def test_invalid_table_gives_one_line_error(write_files, key, expected):
    [error] = run_command("score", *write_files(key), exit_code=1).stderr.splitlines()
    assert expected in error


def test_conll_cluster_ids_are_scoped_to_document(write_files):
    key = format_conll(a="(1) (1)", b="(1) (1)")
    response = format_conll(b="(2) (2)", a="(1) (1)")
    assert compute_scores(*write_files(key, response, ".conll"))["conll"] == 100


@pytest.mark.parametrize(
    ("documents", "expected"), [({"a": "(1)"}, "has 1 tokens, and 2"), ({"z": "- -"}, "is not in")]
)
def test_misaligned_conll_files_are_rejected(write_files, documents, expected):
    paths = write_files(format_conll(a="(1) -"), format_conll(**documents), ".conll")
    assert expected in run_command("score", *paths, exit_code=1).stderr


def test_opening_brackets_precede_closing_brackets():
    scores = compute_scores(CASES_DIRECTORY / "order.key.conll", CASES_DIRECTORY / "order.response.conll")
    assert scores["muc"]["f1"] == 100


def test_conllu_key_with_unknown_suffix():
    assert compute_scores(CASES_DIRECTORY / "corefud.key", CASES_DIRECTORY / "gold.conllu")["conll"] == 100


@pytest.mark.parametrize("suffix", [".out", ".txt", ".conll", ".conllu"])
@pytest.mark.parametrize("name", ["gold.conllu", "unnamed.conll"])
def test_unnamed_documents_are_scored_under_any_file_name(write_files, name, suffix):
    text = (CASES_DIRECTORY / name).read_text().replace("# newdoc id = mill\n", "")
    assert compute_scores(*write_files(text, text, suffix))["conll"] == 100


def test_meta_document_order_does_not_affect_scores(write_files):
    key = (CASES_DIRECTORY / "eight-columns.conll").read_text().replace("shut\tTrue\t-", "shut\tTrue\t(1)")
    header, *rows, footer = key.splitlines()
    response = "\n".join([header, *rows[6:], *rows[:6], footer])
    assert compute_scores(*write_files(key, response, ".conll"))["conll"] == 100
