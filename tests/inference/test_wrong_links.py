"""The pretrained model on similar but distinct events, and on boilerplate. The inputs are in tests/cases."""

import json

import pytest
from click.testing import CliRunner

from cdecr import save_result
from cdecr.cli.main import main
from tests.helpers import ROOT


def resolve_case(resolver, case_name):
    lines = (ROOT / "tests" / "cases" / f"{case_name}.jsonl").read_text(encoding="utf-8").splitlines()
    return resolver.resolve(map(json.loads, lines))


@pytest.mark.parametrize(
    "case_name",
    ["two-matches", "two-matches-long", "shootings-30-years-apart", "two-recalls", "blotter-two-men", "two-places"],
)
def test_similar_reports_of_distinct_events_share_no_cluster(resolver, case_name):
    result = resolve_case(resolver, case_name)
    assert result.mentions.doc_id.nunique() == 2
    assert result.events.documents.max() == 1


def test_negated_mention_conflicts_with_asserted_mention(resolver, tmp_path):
    result = resolve_case(resolver, "denied")
    mentions = result.mentions[result.mentions.text.str.contains("resigned")]
    assert len(mentions) == mentions.cluster_id.nunique() == 2
    save_result(result, tmp_path)
    mention_names = mentions.doc_id + ":" + mentions.mention_id
    explanation = CliRunner().invoke(main, ["explain", str(tmp_path), *mention_names]).output
    assert "conflict by the rule 'polarity'" in explanation


@pytest.mark.parametrize(
    ("case_name", "expected_note"),
    [
        ("no-footer", None),
        ("boilerplate", "boilerplate"),
        ("shared-footer", "boilerplate"),
        ("paywall", "3 document(s) with unrelated titles have one text"),
        ("html", "markup"),
        ("spanish", "2 document(s) are not English"),
    ],
)
def test_excluded_content_is_reported_and_links_nothing(resolver, case_name, expected_note):
    result = resolve_case(resolver, case_name)
    assert len(result.stories) == len(result.documents)
    assert (result.events.documents == 1).all()
    assert not result.mentions.text.str.contains("sign|subscri|track|dijo", case=False).any()
    if expected_note is None:
        assert not result.notes
    else:
        assert any(expected_note in note for note in result.notes)


def test_reference_two_years_later_is_linked(resolver):
    texts = {
        "2031-03-04": "A fire destroyed the Tolmar paper mill in Harnby on Monday. Two workers were injured.",
        "2033-06-09": "The Tolmar paper mill in Harnby reopened on Wednesday, two years after a fire destroyed it.",
    }
    mentions = resolver.resolve({"id": date, "date": date, "text": text} for date, text in texts.items()).mentions
    assert mentions[mentions.text == "fire"].groupby("cluster_id").size().tolist() == [2]


def test_hypothetical_mention_is_not_linked(resolver):
    texts = [
        "A fire destroyed the Tolmar paper mill in Harnby on Monday.",
        "Monday's fire at the Tolmar paper mill in Harnby injured two workers.",
        "In the event of a fire, pupils in Harnby should leave by the nearest door.",
    ]
    mentions = resolver.resolve(texts).mentions
    assert mentions[mentions.text == "fire"].groupby("cluster_id").doc_id.nunique().max() == 2
