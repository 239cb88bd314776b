"""`Resolver` with input entity mentions."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

from cdecr import Resolver, read_result, save_result
from cdecr.cli.main import main
from tests.helpers import make_document, to_partition

MARKED_TEXT = (
    "[Ann Roe|ann] bought [the old mill|mill] from [Tom Weller|tom] in [March]. "
    "[She|ann] thanked [him|tom] for [a key]. "
    "[The mill|mill] needs a new roof, [Roe|ann] said, but [it|mill] will stand."
)


def make_record(doc_id="doc", event_mentions=()):
    """Return the record of `MARKED_TEXT`, with its entity mentions followed by `event_mentions`."""
    document = make_document(MARKED_TEXT)
    entity_mentions = [
        {"id": mention.id, "start": mention.start, "end": mention.end, "kind": "entity"}
        for mention in document.mentions
    ]
    return {"id": doc_id, "text": document.text, "mentions": [*entity_mentions, *event_mentions]}


def test_clusters_stay_within_documents_and_keep_input_order(resolver):
    event_mention = {"id": "deal", "start": 8, "end": 14}
    record = make_record("a", [event_mention])
    reversed_record = make_record("b", [event_mention])
    reversed_record["mentions"].reverse()

    result = resolver.resolve([record, {"id": "raw", "text": "A fire closed the school."}, reversed_record])

    first, raw, second = (mentions for _, mentions in result.mentions.groupby("doc_id", sort=False))
    second = second[::-1]
    input_ids = [mention["id"] for mention in record["mentions"]]
    assert first.mention_id.tolist() == second.mention_id.tolist() == input_ids
    assert first.kind.tolist() == ["entity"] * 10 + ["event"]
    assert set(raw.kind) == {"event"}
    expected = to_partition([mention.cluster or mention.id for mention in make_document(MARKED_TEXT).mentions])
    assert to_partition(first.cluster_id[:10]) == to_partition(second.cluster_id[:10]) == expected
    assert set(first.cluster_id) & set(second.cluster_id) == {first.cluster_id.iloc[-1]}
    assert result.mentions.confidence.between(0, 1).all()
    entities = result.entities[result.entities.doc_id == "a"]
    assert entities[["label", "mentions"]][:3].to_numpy().tolist() == [
        ["Ann Roe", 3],
        ["the old mill", 3],
        ["Tom Weller", 2],
    ]
    assert result.notes == []


def test_cli_writes_entity_files_only_for_result_with_entities(small_resolver, tmp_path, monkeypatch):
    monkeypatch.setattr(Resolver, "load", lambda *_, **__: small_resolver)
    input_path = tmp_path / "in.jsonl"
    input_path.write_text(json.dumps(make_record()))
    output_directory = tmp_path / "out"

    output = CliRunner().invoke(main, ["resolve", str(input_path), "--out", str(output_directory)]).stdout

    assert "The input has 10 entity mentions, of 5 entities" in output
    assert read_result(output_directory).entities.equals(small_resolver.resolve([make_record()]).entities)
    assert pd.read_csv(output_directory / "entities.csv").label[0] == "Ann Roe"
    explanation = CliRunner().invoke(main, ["explain", str(output_directory), "doc:m0", "doc:m4"]).output
    assert "only events are explained" in explanation
    save_result(small_resolver.resolve([]), output_directory)
    assert not list(output_directory.glob("entities.*"))


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        pytest.param("Ann", [(0, 3)], id="single mention"),
        pytest.param("Ann left.", [(0, 3), (0, 3)], id="duplicate span"),
        pytest.param("🔥 \u200b ...", [(0, 1), (2, 3), (4, 7)], id="no word"),
        pytest.param(" Ann left.\r\n\r\nShe ran. ", [(0, 23), (0, 5), (2, 3), (11, 17)], id="across sentences"),
        pytest.param("Ann and " * 400, [(0, 3199), (0, 3), (3192, 3195)], id="longer than a window"),
    ],
)
def test_edge_case_mentions_keep_their_spans(small_resolver, tmp_path, text, spans):
    input_mentions = [
        {"id": str(index), "start": start, "end": end, "kind": "entity"} for index, (start, end) in enumerate(spans)
    ]
    save_result(small_resolver.resolve([{"id": "a", "text": text, "mentions": input_mentions}]), tmp_path)
    mentions = read_result(tmp_path).mentions
    assert mentions.text.tolist() == [text[start:end] for start, end in spans]
    assert mentions.confidence.between(0, 1).all()
    assert ((mentions.sentence_start <= mentions.start) & (mentions.end <= mentions.sentence_end)).all()
