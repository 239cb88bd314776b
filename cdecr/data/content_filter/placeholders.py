"""Texts that a scraper stored in place of several different articles."""

from collections.abc import Sequence

from cdecr.data.content_filter.repetition import MAX_REPRINT_DAYS
from cdecr.data.content_filter.terms import (
    TermVector,
    compute_cosine,
    compute_coverage,
    compute_term_weights,
    count_terms,
)
from cdecr.data.document import Document

MAX_SAMPLED_TITLES = 20
MIN_TEXT_WORDS = 10  # without a cue; "Shares fell today." can be the text of many articles
MIN_TITLE_TERMS = 2
MAX_TITLE_COVERAGE = 0.2
MAX_TITLE_COSINE = 0.1
MIN_OFF_TOPIC_FRACTION = 0.75


def is_placeholder(copies: Sequence[Document], has_cue: bool) -> bool:
    """Return whether the titles of `copies` are unrelated to each other and to the text that they all have.

    Args:
        copies: The documents with one text.
        has_cue: Whether the text has a boilerplate cue. If so, or if the dates are too far apart for reprints, two
            unrelated titles are enough. Otherwise three are required.
    """
    titles = sorted({document.title for document in copies if document.title})[:MAX_SAMPLED_TITLES]
    text = copies[0].text
    if len(titles) < 2 or (not has_cue and len(text.split()) < MIN_TEXT_WORDS):
        return False
    text_terms = compute_term_weights(count_terms(text))
    title_vectors = [compute_term_weights(count_terms(title)) for title in titles]
    off_topic = [vector for vector in title_vectors if compute_coverage(vector, text_terms) <= MAX_TITLE_COVERAGE]
    if len(off_topic) < MIN_OFF_TOPIC_FRACTION * len(titles):
        return False
    unrelated: list[TermVector] = []
    for vector in off_topic:
        is_new_subject = all(compute_cosine(vector, other) <= MAX_TITLE_COSINE for other in unrelated)
        if is_new_subject and len(vector) >= MIN_TITLE_TERMS:
            unrelated.append(vector)
    dates = [document.date for document in copies if document.date]
    has_distant_dates = bool(dates) and (max(dates) - min(dates)).days > MAX_REPRINT_DAYS
    return len(unrelated) >= (2 if has_cue or has_distant_dates else 3)
