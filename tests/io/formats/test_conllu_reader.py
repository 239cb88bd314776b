from tests.io.helpers import describe_mentions, read_articles, read_with_warnings
from tests.io.samples import CONLLU, build_conllu


def test_read_multiword_tokens_and_discontinuous_mentions(write_file):
    [first, second], warnings = read_with_warnings(write_file("a.conllu", CONLLU))
    assert first.text == "She didn't give it up."
    assert len(first.token_spans[0]) == 7
    assert describe_mentions(first) == [("She", "entity", "e1"), ("give … up", "event", "e2")]
    assert describe_mentions(second) == [("Her win", "event", "e3"), ("Her", "entity", "e1")]
    assert warnings[0].endswith("skipped 1 mention(s) of empty nodes.")


def test_global_entity_selects_id_field(write_file):
    text = build_conllu("# global.Entity = etype-GRP", "1 Her Entity=(event-1(person-2)", "2 win Entity=event-1)")
    [article] = read_articles(write_file("a.conllu", text))
    assert describe_mentions(article) == [("Her win", "event", "a:1"), ("Her", "entity", "a:2")]
