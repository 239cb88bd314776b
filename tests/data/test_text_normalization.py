import textwrap

import pytest
from hypothesis import given

from cdecr.data.article import Article
from cdecr.data.collection import Collection
from cdecr.data.offset_mapping import restore_offsets
from cdecr.data.text_normalization import build_document
from tests.helpers import ARTICLES
from tests.io.helpers import draw_articles

CLEAN_TEXT = (
    ARTICLES[2].text + "\nThe long-awaited well-known report by the part-time vice-president of the board is late.\n"
)


def wrap_clean_text(width):
    return "\n".join(textwrap.fill(line, width) for line in CLEAN_TEXT.split("\n"))


NOISY_TEXTS = {
    "crlf": CLEAN_TEXT.replace("\n", "\r\n"),
    "wrapped": wrap_clean_text(72),
    "narrow": wrap_clean_text(60),
    "no-break": CLEAN_TEXT.replace("the ", "the\xa0").replace(". ", ".  "),
    "zero-width": "\u200b" + CLEAN_TEXT.replace("e ", "e\u200b ").replace("in", "i\xadn"),
    "emoji": "🔥🔥 " + CLEAN_TEXT.replace(". ", ". 👩\u200d🚒 "),
}


@pytest.mark.parametrize("name", NOISY_TEXTS)
def test_noisy_text_gives_clean_document(name):
    assert build_document(Article(id="a", text=NOISY_TEXTS[name])) == build_document(Article(id="a", text=CLEAN_TEXT))


def test_noisy_text_gives_clean_result_at_original_offsets(resolver):
    clean_text = "A fire closed the well-known Tolmar mill. Two workers were injured."
    noisy_text = "🔥🔥 A  fire closed the\xa0\u200bwell-\nknown Tolmar mill. Two workers\r\nwere injured."
    other_text = "The Tolmar mill closed after a fire."
    expected = resolver.resolve([clean_text, other_text]).mentions
    actual = resolver.resolve([noisy_text, other_text]).mentions
    assert actual[["cluster_id", "confidence"]].equals(expected[["cluster_id", "confidence"]])
    noisy_mentions = actual[actual.doc_id == "1"]
    assert len(noisy_mentions) > 1
    spans = zip(noisy_mentions.start, noisy_mentions.end, strict=True)
    assert [noisy_text[start:end] for start, end in spans] == noisy_mentions.text.tolist()
    assert [text.split() for text in actual.text] == [text.split() for text in expected.text]


@given(draw_articles())
def test_input_annotations_are_preserved(articles):
    for article in articles:
        document = build_document(article)
        edu_spans = document.discourse.get_edu_spans(document.text)
        assert all(document.text[mention.start : mention.end].strip() for mention in document.mentions)
        assert all(start < end for start, end in (*document.sentences, *edu_spans))
        assert {start for start, _ in document.sentences} <= set(document.discourse.starts)
        [mentions] = restore_offsets([Collection.from_documents([document]).mentions], [article])
        expected = {(mention.id, mention.start, mention.end) for mention in article.get_mentions("event")}
        assert set(zip(mentions.mention_id, mentions.start, mentions.end, strict=True)) == expected
