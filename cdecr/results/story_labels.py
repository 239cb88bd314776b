"""Selection of one label for each story."""

import re
import textwrap

import numpy as np
import pandas as pd
from scipy import sparse

from cdecr.algorithms import lexical
from cdecr.algorithms.cosine_similarity import compute_paired_dot
from cdecr.algorithms.tfidf import compute_tfidf
from cdecr.results.story_clustering import compute_salience
from cdecr.results.word_tags import tag_sentence

MAX_FIRST_LINE_CHARACTERS = 100
MIN_TITLE_WORDS = 3
MIN_PART_WORDS = 5
FULL_TITLE_WORDS = 8
PARTIAL_TITLE_WEIGHT = 0.6
MAX_MAIN_EVENTS = 20  # that are compared for the label of one story
MIN_LARGE_STORY_DOCUMENTS = 5
NAMELESS_LABEL_WEIGHT = 0.5

_TITLE_SEPARATOR = re.compile(r"(?:[:;]|\s[-\u2013\u2014|]|(?<=[a-z]{3})\.|(?<=\?))\s+")
# Tags of `word_tags`: no subject, a pronoun or function word at the start, a dangling end, or a relative clause.
_FRAGMENT_TAGS = re.compile(r"^(?:[^DNMJ9]|N[DHR])|[DPOTCSKXH]$|W")
_MODAL = re.compile(r"\b(?:may|might|could|would|should|can)\b")
_TEASER = re.compile(
    r"""\? | ! | (?:\.\.\.|…)$
    | ^\W*(?:how|why|what|when|where|who\b(?-i:(?<!WHO))|here|this|these|watch|listen|read|the\ latest)\b
    | ^\W*(?:video|live|opinion|timeline|analysis|explainer)\s*:
    | \b(?:here['\u2019]s|here\ (?:is|are)|what\ to\ know|takeaways|\d+\ (?:things|reasons|ways))\b
    | \b(?:you|your|we|our|my|(?-i:I))\b""",
    re.VERBOSE | re.IGNORECASE,
)


def label_stories(documents: pd.DataFrame, mentions: pd.DataFrame, event_labels: pd.Series) -> pd.Series:
    """Return the label of each story, indexed by `story_id`.

    The order of preference is: the most typical title that is no teaser, the main event's label if it is on the
    title's topic, any title, any main event's label, the first line of a text. Each title of a large story covers only
    a part of it, so its main event comes first if most of its documents mention that event. A first line that is
    formatted as a headline counts as the title of a document without one.

    Args:
        documents: The `story_id`, `title` and `text` of each document, in an order that depends on content only.
        mentions: The `story_id`, `doc_id`, `cluster_id` and `start` of each mention, in such an order too.
        event_labels: The label of each event, indexed by `cluster_id`.
    """
    first_lines = documents.text.map(lambda text: text.strip().partition("\n")[0].strip()).astype(str)
    is_headline = first_lines.str.len().le(MAX_FIRST_LINE_CHARACTERS) & first_lines.str.contains(r"[^.,:;]$")
    is_headline &= documents.text.str.contains(r"^\s*\S[^\n]*\n\s*[^\sa-z]")
    given_titles = documents.title.where(documents.title.str.strip() != "")
    titles = given_titles.fillna(first_lines.where(is_headline)).dropna()
    statements = titles.map(_extract_statement).dropna()
    # A short title, or a part of one, often names a topic without saying what happened.
    weights = statements.map(lambda title: min(len(title.split()) / FULL_TITLE_WORDS, 1)).astype(float)
    weights *= np.where(statements == titles[statements.index], 1, PARTIAL_TITLE_WEIGHT)

    first_titles = titles.groupby(documents.story_id).first()
    main_events = _select_main_events(mentions, event_labels, first_titles)
    main_event_labels = main_events.label
    story_sizes = documents.groupby("story_id").size().reindex(main_events.index)
    is_representative = (story_sizes >= MIN_LARGE_STORY_DOCUMENTS) & (2 * main_events.documents > story_sizes)
    openings = first_lines.groupby(documents.story_id).first().map(_truncate_line)
    typical_titles = _select_typical_titles(statements, weights, documents.story_id, main_event_labels)
    is_complete = ~main_event_labels.map(_is_fragment).astype(bool)
    is_on_topic = np.fromiter(map(_is_on_topic, main_event_labels, main_events.title, strict=True), bool)
    labels = main_event_labels[is_complete & is_representative].astype(str)
    on_topic_labels = main_event_labels[is_complete & is_on_topic]
    for fallback in (typical_titles, on_topic_labels, first_titles, main_event_labels, openings):
        labels = labels.combine_first(fallback.astype(str))
    return labels


def is_teaser(title: str) -> bool:
    """Return whether `title` asks a question, addresses the reader, withholds the news or is too short to state it."""
    return len(title.split()) < MIN_TITLE_WORDS or _TEASER.search(title) is not None


def _extract_statement(title: str) -> str | None:
    """Return `title` if it is no teaser, else its first part that is a statement on its own, else None."""
    if not is_teaser(title):
        return title
    parts = _TITLE_SEPARATOR.split(title)
    return next((part for part in parts if len(part.split()) >= MIN_PART_WORDS and not is_teaser(part)), None)


def _truncate_line(line: str) -> str:
    return textwrap.shorten(line[: 2 * MAX_FIRST_LINE_CHARACTERS], MAX_FIRST_LINE_CHARACTERS, placeholder="…")


def _select_main_events(mentions: pd.DataFrame, event_labels: pd.Series, titles: pd.Series) -> pd.DataFrame:
    """Return for each story that has a mention its `title`, and the `label` and `documents` of its main event.

    Events rank by their total salience in the story, and by the words that their label shares with the title.
    The result and `titles` are indexed by `story_id`.
    """
    salience = compute_salience(mentions, ["story_id", "cluster_id", "doc_id"])
    groups = salience.groupby(["story_id", "cluster_id"], sort=False)
    totals = groups.agg(salience="sum", documents="size").round(6).reset_index()
    titles = titles.astype(str).reindex(totals.story_id.unique(), fill_value="")
    events = totals.sort_values("salience", ascending=False, kind="stable").groupby("story_id").head(MAX_MAIN_EVENTS)
    events = events.assign(label=events.cluster_id.map(event_labels), title=titles.reindex(events.story_id).array)
    scores = events.salience * np.fromiter(map(_score_event_label, events.label, events.title, strict=True), float)
    return events.loc[scores.groupby(events.story_id).idxmax()].set_index("story_id")


def _score_event_label(label: str, title: str) -> float:
    length_factor = min(len(label.split()) / MIN_PART_WORDS, 1)
    name_factor = 1 if lexical.extract_names(label.partition(" ")[2]) else NAMELESS_LABEL_WEIGHT
    fragment_factor = 0.1 if _is_fragment(label) else 1
    return fragment_factor * name_factor * length_factor * (1 + 0.5 * _count_shared_lemmas(label, title))


def _count_shared_lemmas(label: str, title: str) -> int:
    return len(set(lexical.extract_content_lemmas(label)).intersection(lexical.extract_content_lemmas(title)))


def _is_on_topic(label: str, title: str) -> bool:
    """Return whether `label` shares two lemmas with `title`, or one if it has a past form or an auxiliary."""
    is_clause = not {"E", "X"}.isdisjoint(tag_sentence(label).tags)
    return _count_shared_lemmas(label, title) >= (1 if is_clause else 2)


def _is_fragment(label: str) -> bool:
    """Return whether the event label `label` does not state a fact on its own."""
    return is_teaser(label) or bool(_MODAL.search(label) or _FRAGMENT_TAGS.search(tag_sentence(label).tags))


def _select_typical_titles(
    titles: pd.Series, weights: pd.Series, story_ids: pd.Series, main_event_labels: pd.Series
) -> pd.Series:
    """Return for each story the title that is most similar to its other titles and to its main event's label."""
    story_indices, stories = pd.factorize(story_ids[titles.index])
    event_labels = main_event_labels.reindex(stories).fillna("")
    tfidf = compute_tfidf(map(lexical.extract_content_lemmas, [*titles, *event_labels]))
    rows = np.arange(len(titles))
    membership = sparse.csr_array((np.ones(len(rows)), (story_indices, rows)), shape=(len(stories), len(rows)))
    event_weights = sparse.diags_array(np.bincount(story_indices, minlength=len(stories)) / 2)
    centroids = membership @ tfidf[: len(rows)] + event_weights @ tfidf[len(rows) :]
    similarities = compute_paired_dot(tfidf, rows, story_indices, sparse.csr_array(centroids))
    scores = pd.Series(weights.to_numpy() * similarities).round(5)
    return titles.iloc[scores.groupby(story_indices).idxmax()].set_axis(stories)
