from tests.io.helpers import assert_read_error, describe_mentions, read_articles
from tests.io.samples import CAT


def test_read_markables_and_relations(write_file):
    [article] = read_articles(write_file("a.xml", CAT))
    assert describe_mentions(article) == [("Ann", "entity", "a/m1"), ("gave … up", "event", "ACT1")]


def test_undefined_token_id_raises(write_file):
    assert_read_error(write_file("a.xml", CAT.replace('anchor t_id="4"', 'anchor t_id="8"')), "undefined token id '8'")
