from tests.io.helpers import assert_read_error, describe_mentions, read_articles
from tests.io.samples import WEC


def test_each_context_is_one_article(write_file):
    first, second = read_articles(write_file("a.json", WEC))
    assert (first.id, second.id) == ("Tolmar", "Tolmar#2")
    assert first.text == "The great fire ended. It rained."
    assert len(first.get_sentence_spans()) == 2
    assert describe_mentions(first) == [("great fire", "event", "7")]
    assert describe_mentions(second) == [("blaze", "event", "7")]


def test_token_index_out_of_range_raises(write_file):
    assert_read_error(write_file("a.json", WEC.replace("[1]", "[3]")), "item 2: tokens_number must .* has 3 tokens")
