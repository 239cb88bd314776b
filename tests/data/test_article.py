import datetime

import pytest
from pydantic import ValidationError

from cdecr.data.article import Article, Mention
from cdecr.data.document import DiscourseAnnotation, Document, DocumentMention

DATE = datetime.date(2030, 1, 2)
TEXT = "🔥 Fire. Ann fled."


def test_to_document_splits_sentences_and_selects_events():
    mentions = [Mention(id="m", start=2, end=6), Mention(id="n", start=8, end=11, kind="entity")]
    document = Article(id="a", text=TEXT, date=DATE, mentions=mentions).to_document()
    assert document == Document("a", TEXT, [(0, 7), (8, 17)], [DocumentMention("m", 2, 6)], date=DATE)


def test_to_document_merges_sentences_within_edu():
    article = Article(id="a", text=TEXT, discourse_tree=DiscourseAnnotation([0, 12]))
    assert article.to_document().sentences == [(0, 17)]


def test_from_spans_merges_adjacent_parts():
    mention = Mention.from_spans("m", [(12, 16), (2, 6), (8, 11)], TEXT, "event", None)
    assert (mention.start, mention.end, mention.parts) == (2, 16, [(2, 6), (8, 16)])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"mentions": [Mention(id="m", start=2, end=11, parts=[(8, 11), (2, 6)])]}, "parts must be disjoint"),
        ({"mentions": [Mention(id=str(index), start=2, end=6) for index in range(101)]}, "overlap at offset 2"),
        ({"token_spans": [[(0, 7)]]}, "token_spans must list"),
        ({"discourse_tree": DiscourseAnnotation([2])}, "must ascend from the first word"),
        ({"discourse_tree": DiscourseAnnotation([0, 8], [1], ["NS-span"])}, "a label like NS-purpose"),
        ({"discourse_tree": DiscourseAnnotation([0, 8], [2], ["NS-result"])}, "split 2; expected 0 < split < 2"),
    ],
)
def test_invalid_annotation_is_rejected(fields, message):
    with pytest.raises(ValidationError, match=message):
        Article(id="a", text=TEXT, **fields)
