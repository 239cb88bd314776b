import datetime
import json
import shutil

import pytest

from cdecr.data.document import Document, DocumentMention
from cdecr.data.text_normalization import build_document
from cdecr.errors import InputError
from cdecr.io.corpora.jsonl import read_jsonl, read_jsonl_corpus
from cdecr.io.readers import InputOptions, read_inputs
from tests.helpers import FIXTURE

MENTION = {"id": "m", "start": 2, "end": 6, "cluster": "f"}
RECORD = {"id": "a", "text": "🔥 Fire.\u2028", "date": "2030-01-02", "mentions": [MENTION]}


def write_records(directory, *records):
    """Write `records` as a Windows editor does, with a byte-order mark and CRLF, and with blank lines between them."""
    path = directory / "docs.jsonl"
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    path.write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    return path


def test_accepts_bom_and_crlf(tmp_path):
    expected = Document("a", "Fire.", [(0, 5)], [DocumentMention("m", 0, 4, "f")], date=datetime.date(2030, 1, 2))
    assert read_jsonl(write_records(tmp_path, RECORD)) == [expected]


def test_accepts_numeric_id_and_written_date(tmp_path):
    [document] = read_jsonl(write_records(tmp_path, RECORD | {"id": 1, "date": "4 March 2031"}))
    assert document.id == "1"
    assert document.date == datetime.date(2031, 3, 4)


def test_training_text_equals_inference_text(tmp_path):
    text = "🔥 A  well-\nknown mill\xa0burned\ndown.\r\n\r\nAnn\u200b fled."
    mentions = [
        {"id": "event", "start": text.index("burned"), "end": text.index("down") + 4},
        {"id": "entity", "start": text.index("Ann"), "end": text.index("Ann") + 3, "kind": "entity"},
    ]
    path = write_records(tmp_path, {"id": "a", "text": text, "mentions": mentions})
    [document] = read_jsonl(path)
    assert document.text == "A well-known mill burned down.\n\nAnn fled."
    mention_texts = [document.text[mention.start : mention.end] for mention in (*document.mentions, *document.entities)]
    assert mention_texts == ["burned down", "Ann"]
    [article] = read_inputs([path], InputOptions())
    expected = build_document(article)
    assert (document.text, document.sentences) == (expected.text, expected.sentences)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id": "a"}, "duplicate id 'a', also at .*line 1"),
        ({"id": [7]}, "id: Input should be a valid string"),
        ({"text": " ", "mentions": []}, "the text is blank"),
        ({"mentions": [MENTION | {"end": 99}]}, "mention 'm' has start=2, end=99"),
        ({"mentions": [MENTION, MENTION]}, "2 mentions have the id 'm'"),
        ({"date": "soon"}, ".*'soon'.*YYYY-MM-DD"),
        ({"date": "01/02/2030"}, ".*'01/02/2030'"),
        ({"exhaustive": "no"}, "exhaustive is 'no'; expected true or false"),
    ],
)
def test_error_names_line(tmp_path, changes, message):
    with pytest.raises(InputError, match=f"docs.jsonl, line 3: {message}"):
        read_jsonl(write_records(tmp_path, RECORD, RECORD | {"id": "b"} | changes))


def test_non_exhaustive_document_has_no_annotated_spans(tmp_path):
    path = write_records(tmp_path, RECORD | {"source": "wire"}, RECORD | {"id": "b", "exhaustive": False})
    assert [document.annotated_spans for document in read_jsonl(path)] == [None, ()]


def test_error_names_missing_split(tmp_path):
    with pytest.raises(InputError, match=r"train.jsonl: No such file"):
        read_jsonl_corpus(tmp_path)


def test_split_without_cluster_key_is_rejected(tmp_path):
    shutil.copytree(FIXTURE / "events", tmp_path, dirs_exist_ok=True)
    dev_path = tmp_path / "dev.jsonl"
    dev_path.write_text(dev_path.read_text().replace('"cluster"', '"chain"'))
    with pytest.raises(InputError, match=r"dev.jsonl has no labels"):
        read_jsonl_corpus(tmp_path)
