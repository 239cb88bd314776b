from cdecr.io.corpora.singleton_mentions import extract_singleton_spans

WORDS = [
    ("Ann", "PROPN", 2, "nsubj"),
    ("sat", "VERB", 0, "root"),
    ("on", "ADP", 6, "case"),
    ("the", "DET", 6, "det"),
    ("stone", "NOUN", 6, "compound"),
    ("wall", "NOUN", 2, "obl"),
    ("of", "ADP", 8, "case"),
    ("Rome", "PROPN", 6, "nmod"),
    (".", "PUNCT", 2, "punct"),
]
WORD_ROWS = [["", word, "", tag, "", "", str(head), relation] for word, tag, head, relation in WORDS]


def test_spans_exclude_leading_preposition():
    assert list(extract_singleton_spans(WORD_ROWS, [])) == [(0, 0), (3, 7), (7, 7)]


def test_annotated_mentions_are_skipped():
    assert list(extract_singleton_spans(WORD_ROWS, [(0, 0), (3, 7)])) == [(7, 7)]
