import pytest

from cdecr.algorithms.lexical import extract_content_lemmas, get_head_lemma


@pytest.mark.parametrize(
    ("trigger", "expected"),
    [("Shootings", "shoot"), ("shot", "shoot"), ("was checked into", "check"), ("is", "be"), ("%", "%")],
)
def test_get_head_lemma(trigger, expected):
    assert get_head_lemma(trigger) == expected


def test_stop_words_exclude_news_vocabulary():
    assert extract_content_lemmas("The two fires were found in a mill") == ["two", "fire", "find", "mill"]
