"""Hypothesis strategies for articles, and shortcuts for reading, writing and comparing them."""

import datetime
import re
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import strategies as st

from cdecr.cli.convert import write_new_output
from cdecr.data.article import Article, Mention
from cdecr.data.document import DiscourseAnnotation
from cdecr.errors import CdecrError
from cdecr.io.readers import InputOptions, read_inputs
from cdecr.io.writers import serialize_articles
from cdecr.runtime.warning_log import collect_warnings
from tests.helpers import make_random_tree, random_generators

CASES_DIRECTORY = Path(__file__).parents[1] / "cases"

WORDS = st.sampled_from(
    ["fire", "Zoë", "🔥", "=A1", "<b>", "(", "|", "#", "_", "-", '"', "\\", "a,b;", "007", ".", "\u200b"]
)
WHITESPACE = st.sampled_from([" ", " ", " ", "\n", "\r\n", "\n\n", "\xa0", "\t", "  ", "\u2028"])
DOC_IDS = st.sampled_from(
    ["a", "A", "007", "NA", "../x", "CON", "a b", "#1", "-x", "é/ü", "100%", "a.txt", "(x); part 1", "n#part2"]
)


@st.composite
def draw_article(draw, doc_id, allow_discontinuous):
    """Draw an article that brackets can represent: spans are unique, and do not overlap within a cluster."""
    text = draw(st.sampled_from(["", " "]))
    word_spans = []
    for word in draw(st.lists(WORDS, min_size=1, max_size=12)):
        word_spans.append((len(text), len(text) + len(word)))
        text += word + draw(WHITESPACE)

    index_lists = st.lists(st.integers(0, len(word_spans) - 1), min_size=1, max_size=3, unique=True).map(sorted)
    mention_lists = st.lists(index_lists, min_size=1, max_size=5, unique_by=lambda indices: (indices[0], indices[-1]))
    mentions = []
    last_word_by_cluster = {}
    for mention_index, word_indices in enumerate(sorted(draw(mention_lists))):
        cluster = draw(st.sampled_from(["x", "y z", "ü:1"]))
        if last_word_by_cluster.get(cluster, -1) >= word_indices[0]:
            cluster = f"{doc_id}{mention_index}"
        last_word_by_cluster[cluster] = word_indices[-1]
        if not allow_discontinuous:
            word_indices = range(word_indices[0], word_indices[-1] + 1)
        spans = [word_spans[index] for index in word_indices]
        kind = "entity" if cluster == "x" else "event"
        mentions.append(Mention.from_spans(f"m{mention_index}", spans, text, kind, cluster))

    edu_starts = [start for index, (start, _) in enumerate(word_spans) if index == 0 or draw(st.booleans())]
    tree = make_random_tree(len(edu_starts), draw(random_generators))
    return Article(
        id=doc_id,
        text=text,
        title=draw(st.sampled_from([None, "+Fire, \\n =\nnow "])),
        date=draw(st.sampled_from([None, datetime.date(2031, 2, 1)])),
        mentions=mentions,
        discourse_tree=DiscourseAnnotation.from_tree(edu_starts, tree),
        columns={"source": draw(WORDS)},
    )


@st.composite
def draw_articles(draw, allow_discontinuous=True):
    """A strategy for one to three articles with unique ids."""
    doc_ids = draw(st.lists(DOC_IDS, min_size=1, max_size=3, unique=True))
    return [draw(draw_article(doc_id, allow_discontinuous)) for doc_id in doc_ids]


def read_articles(*paths, **options):
    return read_inputs(paths, InputOptions(**options))


def read_with_warnings(*paths, **options):
    """Return the articles of `paths` and the messages of the logged warnings."""
    with collect_warnings() as warnings:
        articles = read_articles(*paths, **options)
    return articles, warnings


def assert_read_error(path, pattern, **options):
    """Assert that reading `path` raises a one-line error with the file name, followed by a match of `pattern`."""
    with pytest.raises(CdecrError, match=f"{re.escape(path.name)}.*{pattern}") as error_info:
        read_articles(path, **options)
    assert "\n" not in str(error_info.value)


def run_round_trip(articles, format_name):
    """Write `articles` as `format_name`, read them back, and return them in their original order."""
    with TemporaryDirectory() as directory:
        path = Path(directory, "trees" if format_name == "rs3" else f"articles.{format_name}")
        write_new_output(serialize_articles(articles, format_name), path)
        articles_by_id = {article.id: article for article in read_articles(path)}
    assert len(articles_by_id) == len(articles)
    return [articles_by_id[article.id] for article in articles]


def collect_clusters(articles):
    """Return the set of clusters. A mention is its document id, kind and spans, in offsets that skip whitespace."""
    mentions_by_cluster = defaultdict(set)
    for article in articles:
        offsets = list(accumulate((not character.isspace() for character in article.text), initial=0))
        for mention in article.mentions or ():
            spans = tuple((offsets[start], offsets[end]) for start, end in mention.spans)
            mentions_by_cluster[mention.cluster or (article.id, mention.id)].add((article.id, mention.kind, spans))
    return set(map(frozenset, mentions_by_cluster.values()))


def strip_whitespace(text):
    return "".join(text.split())


def list_edu_texts(article):
    """Return the text of each EDU without whitespace."""
    return [
        strip_whitespace(article.text[start:end]) for start, end in article.discourse_tree.get_edu_spans(article.text)
    ]


def describe_mentions(article):
    """Return the text, kind and cluster of each mention. The parts of a discontinuous one are joined by an ellipsis."""
    return [
        (" … ".join(article.text[start:end] for start, end in mention.spans), mention.kind, mention.cluster)
        for mention in article.mentions
    ]
