import datetime

from tests.io.helpers import assert_read_error, describe_mentions, read_articles
from tests.io.samples import GVC_CONLL


def test_read_gvc_document(write_file):
    content = GVC_CONLL.replace("#end", "a.b1.1\tNEWLINE\tBODY\t-\na.b1.2\tWhy\tBODY\t-\n#end")
    [article] = read_articles(write_file("a.conll", content))
    assert (article.id, article.date, article.text) == ("a", datetime.date(2016, 12, 4), "Ann left\n\nWhy")
    assert describe_mentions(article) == [("Ann left", "event", "7")]


def test_invalid_row_error_has_line_number(write_file):
    assert_read_error(write_file("a.conll", GVC_CONLL.replace("a.t1.2", "a")), "line 4: invalid GVC row")
