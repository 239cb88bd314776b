import gzip

import pytest

from tests.io.helpers import assert_read_error, read_articles
from tests.io.samples import CAT, WEC

NESTED_ENTITIES = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))


@pytest.mark.parametrize(
    ("name", "content", "options", "pattern"),
    [
        ("a.csv", "text\nCafé".encode("cp1252"), {}, "line 2: byte 8 is not valid utf-8. .*--encoding"),
        ("a.csv", "text\nFire".encode("utf-16-le"), {}, "line 1: NUL bytes .*--encoding"),
        ("a.txt", "Fire.", {"encoding": "klingon"}, "unknown text encoding 'klingon'"),
    ],
)
def test_read_text_rejects_wrong_encoding(write_file, name, content, options, pattern):
    assert_read_error(write_file(name, content), pattern, **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\na,Fire.\n"),
        ("a.TSV", "text\nFire, smoke.\n"),
        ("a.jsonl", '{"id": "a", "text": "Fire."}'),
        ("a.json", '[{"id": "a", "text": "Fire."}]'),
    ],
)
def test_gzipped_table_equals_plain_table(write_file, name, content):
    expected = read_articles(write_file(name, content))
    assert read_articles(write_file(f"{name}.gz", gzip.compress(content.encode()))) == expected


@pytest.mark.parametrize(
    "content", [b"text\nFire.", gzip.compress(b"text\nFire.", mtime=0)[:-5], b"\x1f\x8b\x08" + b"\0" * 7 + b"\xff" * 9]
)
def test_corrupt_gzip_is_rejected(write_file, content):
    assert_read_error(write_file("a.csv.gz", content), "truncated, corrupt or not a gzip file")


def test_gzip_size_limit(write_file, monkeypatch):
    monkeypatch.setattr("cdecr.io.input_file.MAX_DECOMPRESSED_BYTES", 10)
    assert read_articles(write_file("a.csv.gz", gzip.compress(b"text\nFire.")))
    assert_read_error(write_file("a.csv.gz", gzip.compress(b"text\nFire.\n")), "limit of 10 decompressed bytes")


def test_parse_xml_reports_line(write_file):
    assert_read_error(write_file("a.xml", CAT[:-5]), "invalid XML .*line 8")


def test_parse_xml_rejects_exponential_entity_expansion(write_file):
    content = f'<!DOCTYPE d [<!ENTITY e0 "ha">{NESTED_ENTITIES}]><d>&e9;</d>'
    assert_read_error(write_file("a.xml", content), "invalid XML")


def test_parse_json_rejects_truncated_file(write_file):
    assert_read_error(write_file("a.json", WEC[:-3]), "is not valid JSON")


def test_parse_json_rejects_deep_nesting(write_file):
    assert_read_error(write_file("a.json", "[" * 100_000), "limit on nesting")
