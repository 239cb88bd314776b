import pandas as pd

from cdecr import Article
from cdecr.inference.deduplication import expand_to_duplicates, find_canonical_ids

SHORT_TEXT = "Shares fell today."
LONG_TEXT = "A fire closed the Tolmar paper mill in Harnby on Monday. " * 3


def test_earliest_duplicate_is_canonical():
    articles = [
        Article(id="undated", text=LONG_TEXT),
        Article(id="late", text=LONG_TEXT, date="2031-05-02"),
        Article(id="early", text=LONG_TEXT, date="2031-05-01"),
    ]
    assert set(find_canonical_ids(articles).values()) == {"early"}


def test_short_texts_with_different_dates_are_not_duplicates():
    articles = [Article(id=date, text=SHORT_TEXT, date=date) for date in ("2031-05-01", "2031-05-02")]
    assert find_canonical_ids(articles) == {article.id: article.id for article in articles}


def test_duplicate_keeps_its_mention_ids_and_order():
    shares = {"start": 0, "end": 6}
    fell = {"start": 7, "end": 11}
    articles = [
        Article(id="a", text=SHORT_TEXT, mentions=[shares | {"id": "a1"}, fell | {"id": "a2"}]),
        Article(id="b", text=SHORT_TEXT, mentions=[fell | {"id": "b2"}, shares | {"id": "b1"}]),
    ]
    clusters = pd.DataFrame({"doc_id": "a", "mention_id": ["a1", "a2"], "cluster_id": ["x", "y"]})
    mentions = expand_to_duplicates(clusters, articles, find_canonical_ids(articles), "event")
    assert mentions.to_dict("list") == {
        "mention_index": [0, 1, 1, 0],
        "doc_id": ["a", "a", "b", "b"],
        "mention_id": ["a1", "a2", "b2", "b1"],
        "cluster_id": ["x", "y", "y", "x"],
    }
