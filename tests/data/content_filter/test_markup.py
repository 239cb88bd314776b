import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdecr.data.article import Article, Mention
from cdecr.data.collection import Collection
from cdecr.data.content_filter.markup import describe_markup, has_markup
from cdecr.data.offset_mapping import restore_offsets
from cdecr.data.text_normalization import NormalizedText, build_document


def normalize_text(text, **fields):
    return NormalizedText.from_article(Article(id="a", text=text, **fields)).text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<h1>Mill fire</h1><p>Two were <b>hurt</b>.</p>", "Mill fire\n\nTwo were hurt."),
        ("One<br>Two<BR/>Three", "One\n\nTwo\n\nThree"),
        ("<script>if (a<b) write('<script></p>')</script>A fire.<style>p > b {}</style>", "A fire."),
        ("<nav><a href=/>Home</a></nav>A fire.<footer>Contact</footer>", "A fire."),
        ("<!DOCTYPE html>A <!-- <p>old</p> -->fire.", "A fire."),
        ('<a title="a > b" href=\'x\'>A fire</a>.<img src="x.png">', "A fire."),
        ("Smith&nbsp;&amp; Sons&#8217; caf&eacute;&#x21;", "Smith & Sons\u2019 caf\xe9!"),
        ("&lt;p&gt;A&amp;nbsp;fire.&lt;/p&gt;", "A fire."),
        ("<headline>Fire</headline><![CDATA[A fire.]]>", "Fire\n\nA fire."),
        ("A <script> tag broke the site.", "A\n\ntag broke the site."),
    ],
)
def test_markup_is_removed(text, expected):
    assert has_markup(text)
    assert normalize_text(text) == expected


@pytest.mark.parametrize(
    "text",
    ["If a < b and c > d.", "If a<b and c>d.", "He said <inaudible>.", "Ann <ann@example.org>", "AT&T; R&D; &copy"],
)
def test_ordinary_text_is_unchanged(text):
    assert not has_markup(text)
    assert normalize_text(text) == text


@pytest.mark.parametrize("fields", [{"mentions": [Mention(id="m", start=1, end=2)]}, {"token_spans": [[(0, 11)]]}])
def test_annotated_article_keeps_markup(fields):
    assert normalize_text("<b>Fire</b>", **fields) == "<b>Fire</b>"
    assert describe_markup([Article(id="a", text="<b>Fire</b>", **fields)]) == []


def test_restored_offsets_cover_entities():
    article = Article(id="a", text="<p>&ldquo;A fire.&rdquo;</p><p>It closed the caf&eacute;</p>")
    collection = Collection.from_documents([build_document(article)])
    [sentences] = restore_offsets([collection.sentences], [article])
    texts = [article.text[start:end] for start, end in zip(sentences.start, sentences.end, strict=True)]
    assert texts == ["&ldquo;A fire.&rdquo;", "It closed the caf&eacute;"]


FRAGMENTS = ["<p>", "</p>", "<script>", "</script>", "<!--", "-->", "&amp;", "&lt;", "&#0;", "&#8203;", "<", "a", " "]


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join).filter(str.strip))
def test_offset_map_is_consistent(text):
    normalized = NormalizedText.from_article(Article(id="a", text=text))
    assert normalized.text.strip()
    assert len(normalized.text) == len(normalized.source_starts) == len(normalized.source_ends)
    assert (normalized.source_starts < normalized.source_ends).all()
    assert (normalized.source_ends[:-1] <= normalized.source_starts[1:]).all()


def test_warning_truncates_ids():
    articles = [Article(id=f"d{index:02}", text="<p>A fire.</p>") for index in range(12)]
    [warning] = describe_markup([*articles, Article(id="clean", text="A fire.")])
    assert warning.startswith("12 document(s) contain HTML markup")
    assert warning.endswith("'d09' and 2 more.")
