import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdecr.io.corrections import Anchor
from cdecr.results.corrections.span_search import AnchorError, SpanFinder

TEXT = (
    "The mayor said the ferry ran\naground. Her \u201caide\u201d said [sic] it was a misfire, "
    "and nobody on the quay said more."
)
FINDER = SpanFinder(
    {"007": TEXT, "copy": TEXT, "b": "A fire.", "skipped": "Feu."}, {"007": "007", "copy": "007", "b": "b"}
)
CASES = {
    "offsets": (Anchor("007", 10, 14, None), ("007", 10, 14)),
    "offsets-and-text": (Anchor("007", 49, 53, "said"), ("007", 49, 53)),
    "exact-duplicate": (Anchor("copy", 10, 14, "said"), ("007", 10, 14)),
    "leading-zeros": (Anchor("7", 10, 14, "said"), ("007", 10, 14)),
    "renamed-document": (Anchor("old", 10, 14, "The mayor [said] the ferry ran aground"), ("007", 10, 14)),
    "shifted": (Anchor("007", 500, 505, "ferry"), ("007", 19, 24)),
    "shifted-to-nearest": (Anchor("007", 47, 51, "said"), ("007", 49, 53)),
    "context-beats-offsets": (Anchor("007", 49, 53, "mayor [said] the"), ("007", 10, 14)),
    "one-side-edited": (Anchor("007", 0, 4, "A minister [said] the ferry ran"), ("007", 10, 14)),
    "both-sides-edited": (Anchor("007", 10, 14, "A minister [said] a boat sank"), ("007", 10, 14)),
    "case-and-whitespace": (Anchor(None, None, None, "RAN  aground"), ("007", 25, 36)),
    "quotation-marks": (Anchor(None, None, None, '"aide" [said]'), ("007", 49, 53)),
    "literal-brackets": (Anchor(None, None, None, "said [sic]"), ("007", 49, 59)),
    "whole-words": (Anchor(None, None, None, "fire"), ("b", 2, 6)),
}
ERRORS = {
    "ambiguous": (Anchor(None, None, None, "said"), "occurs 3 times in the collection"),
    "between-occurrences": (Anchor("007", 25, 29, "said"), "occurs 3 times in document '007'"),
    "deleted": (Anchor("b", 2, 6, "riot"), "Document 'b' does not contain 'riot'"),
    "past-end": (Anchor("b", 20, 26, None), "has no text from 20 to 26"),
    "unknown-document": (Anchor("x", 2, 6, "fire"), "no document 'x'"),
    "other-document": (Anchor("x", 90, 94, "The mayor [said] the ferry ran aground"), "no document 'x'"),
    "skipped-document": (Anchor("skipped", 0, 3, "Feu"), "was skipped"),
}


@pytest.mark.parametrize(("anchor", "expected"), CASES.values(), ids=CASES)
def test_find_span(anchor, expected):
    assert FINDER.find_span(anchor)[:3] == expected


@pytest.mark.parametrize(("anchor", "cause"), ERRORS.values(), ids=ERRORS)
def test_unmatched_anchor(anchor, cause):
    with pytest.raises(AnchorError, match=cause):
        FINDER.find_span(anchor)


@given(st.lists(st.sampled_from(["said", "the", "\U0001f600", "\n"]), min_size=1, max_size=30))
def test_quotation_survives_inserted_text(words):
    prefix = " ".join(words) + " "
    span = SpanFinder({"a": prefix + TEXT}, {"a": "a"}).find_span(Anchor("a", 10, 14, "The mayor [said] the ferry"))
    assert span.start == len(prefix) + 10
    assert f"from offset 10 to {span.start}" in span.remark
