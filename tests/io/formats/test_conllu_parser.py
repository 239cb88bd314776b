from pathlib import Path

import pytest

from cdecr.io.formats.conllu_parser import parse_conllu, parse_mentions
from cdecr.runtime.warning_log import collect_warnings
from tests.io.helpers import assert_read_error
from tests.io.samples import CONLLU, build_conllu

PATH = Path("a.conllu")


def test_sentences_have_words_speakers_and_paragraphs():
    rows = ["# newpar", "# speaker = Ann", "1-2 don't _", "1 do Entity=(1)", "2 n't _", "2.1 go _", "", "1 No _"]
    [document] = parse_conllu(build_conllu(*rows), PATH)
    assert [(sentence.words, sentence.speaker, sentence.is_paragraph_start) for sentence in document.sentences] == [
        (["do", "n't"], "Ann", True),
        (["No"], None, False),
    ]
    assert document.sentences[0].entity_cells == [(4, "(1)"), (5, "_")]


def test_nested_id_closes_only_open_mention():
    [document] = parse_conllu(build_conllu("1 Her Entity=(e1(e2)", "2 win Entity=e2)"), PATH)
    with collect_warnings() as warnings:
        mentions = parse_mentions(document, PATH)
    assert [(mention.cluster, mention.node_ranges) for mention in mentions] == [("e1", [(0, 1)]), ("e2", [(0, 0)])]
    assert warnings == ["a.conllu, line 2: 'e2' is read as closing 'e1', the only open mention."]


@pytest.mark.parametrize(
    ("original", "replacement", "pattern"),
    [
        ("Entity=e3)", "_", "line 14: 'e3' is never closed"),
        ("=e3)", "=e4)", "line 15: 'e4' closes no mention"),
        ("e2[2/2]", "e4", r"line 7: 'e2\[2/2\]' is missing"),
        ("\t", " ", "line 3: invalid CoNLL-U row"),
        ("eid-", "", "global.Entity has no field eid"),
    ],
)
def test_parse_error_has_line_number(write_file, original, replacement, pattern):
    assert_read_error(write_file("a.conllu", CONLLU.replace(original, replacement)), pattern)
