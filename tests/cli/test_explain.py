import pytest

from cdecr.inference.event_model import read_event_model
from cdecr.inference.model_directory import PRETRAINED_DIRECTORY
from tests.cli.helpers import run_command
from tests.helpers import ROOT

SMALL_MODEL_DIRECTORY = ROOT / "tests" / "released" / "version-1" / "model"


def find_mention_name(result, doc_id, text):
    mentions = result.mentions
    mention_ids = mentions.mention_id[(mentions.doc_id == doc_id) & (mentions.text == text)]
    return f"{doc_id}:{mention_ids.iloc[0]}"


def test_explain_uses_stored_tree(example_directory, example_result):
    first_name = find_mention_name(example_result, "courier-dam.txt", "burst")
    second_name = find_mention_name(example_result, "herald-dam.txt", "collapse")
    output = run_command("explain", example_directory, first_name, second_name).output
    for expected in ("One event.", "Coarse scorer", "Cross-encoder", "Bridge from", "● A: ", "● B: ", "[burst]"):
        assert expected in output
    assert "together now" not in output


def test_explain_runs_model_without_stored_tree(example_directory, example_result, monkeypatch):
    def read_small_model(directory, encoder, device):
        assert (directory, encoder, device) == (PRETRAINED_DIRECTORY, None, "auto")
        return read_event_model(SMALL_MODEL_DIRECTORY)

    monkeypatch.setattr("cdecr.cli.explain.read_event_model", read_small_model)
    first_name = find_mention_name(example_result, "courier-dam.txt", "burst")
    second_name = find_mention_name(example_result, "courier-bakery.txt", "tasted")
    output = run_command("explain", example_directory, first_name, second_name).output
    for expected in ("Two events.", "together now gives", "● A: ", "● B: "):
        assert expected in output


@pytest.mark.parametrize(
    ("subdirectory", "names", "expected"),
    [
        (".", ("m1", "m2"), "has 12 mentions named m1. Pass DOC_ID:MENTION_ID, such as courier-bakery.txt:m1."),
        (".", ("nothing", "m2"), "has 0 mentions named nothing"),
        (".", ("wire-dam.txt:m1", "wire-dam.txt:m1"), "are the same mention"),
        ("steps", ("a", "b"), "is neither a result nor a pipeline run"),
    ],
)
def test_invalid_arguments_give_one_line_error(example_directory, subdirectory, names, expected):
    [error] = run_command("explain", example_directory / subdirectory, *names, exit_code=1).output.splitlines()
    assert expected in error
