import random

from hypothesis import given
from hypothesis import strategies as st

from cdecr.data import sentence_splitting
from cdecr.data.sentence_splitting import split_sentences

FRAGMENTS = ["It", "ran", "n't", "U.S.", ". ", " ", "\n", "\u200b", "🔥", '"', "(", "-", "\xa0"]


def get_sentence_texts(text):
    return [text[start:end] for start, end in split_sentences(text)]


def test_abbreviations_and_line_wraps_do_not_split():
    assert get_sentence_texts("Storm hits\n\nGov. Lee didn't\nspeak. He left at 4 p.m. on Monday. ") == [
        "Storm hits",
        "Gov. Lee didn't\nspeak.",
        "He left at 4 p.m. on Monday.",
    ]


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join))
def test_sentences_cover_all_but_whitespace(text):
    sentences = get_sentence_texts(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence.strip() for sentence in sentences)


def test_heading_line_is_sentence():
    text = "Storm Hits Tolmar\nThe storm tore roofs from forty houses in the old town of Tolmar on\nMonday night."
    assert [sentence.split()[-1] for sentence in get_sentence_texts(text)] == ["Tolmar", "night."]


def test_masking_interior_words_keeps_boundaries(monkeypatch):
    plain_words = """the dam burst The Monday A I No 4 120 Jan Dr said, don't " - iPhone""".split()  # noqa: SIM905
    marked_words = """. ... ; end. Dr. A. Jan. U.S. No. 4. it?" ran.It ( ) (The (see it.) [1] 「 \xa0""".split(" ")  # noqa: SIM905
    rng = random.Random(0)
    texts = [
        " ".join(rng.choice(marked_words if rng.random() < marked_fraction else plain_words) for _ in range(90))
        for marked_fraction in (0.03, 0.1, 0.3) * 25
    ]
    masked_spans = list(map(split_sentences, texts))
    monkeypatch.setattr(sentence_splitting, "_mask_interior_words", str)
    assert masked_spans == list(map(split_sentences, texts))
