"""Paths and small inputs that many tests share."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import yaml
from hypothesis import strategies as st

from cdecr.data.article import Article
from cdecr.data.document import Document, DocumentMention
from cdecr.data.rst_tree import Tree
from cdecr.data.sentence_splitting import split_sentences
lazy from stages.common.params import CorpusParams

ROOT = Path(__file__).parent.parent
FIXTURE = ROOT / "data" / "corpora" / "fixture"
EXAMPLES = ROOT / "examples" / "articles"
ARTICLES = [Article(id=path.stem, text=path.read_text(encoding="utf-8")) for path in sorted(EXAMPLES.glob("*.txt"))]

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}

_TEXT_AND_MENTION = re.compile(r"([^\[]*)(?:\[([^\]|]+)\|?([^\]]*)\])?")
_TREE_LABELS = ["NS-elaboration", "SN-attribution", "NN-joint"]

random_generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@cache
def _read_params():
    return yaml.safe_load((ROOT / "params.yaml").read_text(encoding="utf-8"))


def make_config(name, /, **changes):
    """Return the section `name` of params.yaml as its config class, with `changes` applied."""
    config_class = CorpusParams.model_fields[name].annotation
    return config_class(**_read_params()[name] | changes)


def make_document(marked_text, doc_id="doc", **fields):
    """Return a document from `marked_text`, in which `[word]` or `[word|cluster]` is a mention."""
    text = ""
    mentions = []
    for preceding_text, mention_text, cluster in _TEXT_AND_MENTION.findall(marked_text):
        text += preceding_text
        if mention_text:
            start = len(text)
            text += mention_text
            mentions.append(DocumentMention(f"m{len(mentions)}", start, len(text), cluster or None))
    return Document(doc_id, text, split_sentences(text), mentions, **fields)


def make_random_tree(edu_count, rng):
    """Return a tree over `edu_count` EDUs, with splits and labels drawn from `rng`."""
    splits = []
    pending_spans = [(0, edu_count)]
    while pending_spans:
        start, end = pending_spans.pop()
        if end - start > 1:
            split = int(rng.integers(start + 1, end))
            splits.append(split)
            pending_spans += [(split, end), (start, split)]
    return Tree(splits, [str(rng.choice(_TREE_LABELS)) for _ in splits])


def to_partition(cluster_ids):
    """Return the sets of indices that have the same value in `cluster_ids`, which is invariant to renaming."""
    return {frozenset(np.flatnonzero(np.asarray(cluster_ids) == cluster_id)) for cluster_id in set(cluster_ids)}
