"""What `Resolver.resolve` reports about its input."""

from pathlib import Path

import pandas as pd

from cdecr.results.storage import save_result
from tests.io.helpers import read_articles

CASES = Path(__file__).parents[1] / "cases"


def test_empty_mentions_case(small_resolver):
    [note] = small_resolver.resolve(read_articles(CASES / "empty-mentions.jsonl")).notes
    assert note.startswith("Every document has an empty list of mentions, so event detection is off")


def test_only_entity_mentions_log_note(small_resolver):
    mention = {"id": "m", "start": 0, "end": 3}
    records = [
        {"id": "a", "text": "Ann fled.", "mentions": [mention | {"kind": "entity"}]},
        {"id": "b", "text": "War began.", "mentions": [mention]},
    ]
    [note] = small_resolver.resolve(records).notes
    assert note.startswith("1 document(s) have only entity mentions, so event detection is off")
    assert "'a'" in note


def test_mixed_column_case(small_resolver, tmp_path):
    save_result(small_resolver.resolve(read_articles(CASES / "mixed-column.jsonl")), tmp_path / "result")
    assert pd.read_parquet(tmp_path / "result" / "documents.parquet").page.tolist() == ["1", "A4"]


def test_offsets_refer_to_extracted_text(small_resolver):
    result = small_resolver.resolve(pd.read_json(CASES / "html.jsonl", lines=True))
    texts = result.documents.set_index("doc_id").text
    assert texts["b"] == "Petra Olwen won the Lindow chess title on Sunday."
    assert any("markup" in note for note in result.notes)
    for mention in result.mentions.itertuples():
        assert texts[mention.doc_id][mention.start : mention.end] == mention.text
