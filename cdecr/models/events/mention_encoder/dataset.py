"""Training examples of the mention encoder, and batches in which they have positives and hard negatives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from cdecr.algorithms.arrays import Ints, concatenate_ranges
from cdecr.config import MentionEncoderConfig
from cdecr.data.labels import UNLABELED, find_covering_rows
from cdecr.models.events.mention_encoder.windows import Window, build_windows
from cdecr.models.subtopics import DocumentTfidf
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.tokenization import TokenizedCollection

SAMPLING_NOISE = 0.15  # the range of the uniform noise on a window's similarity to the batch
REPEAT_PENALTY = 0.3  # subtracted from that similarity for each earlier batch that had the window


@dataclass(frozen=True)
class Example:
    """A window with its spans. If `is_partial`, only shared events are labeled, and each other word is a span too."""

    window: Window
    spans: Ints  # [span, 2]: the start and the exclusive end within the window's body
    clusters: Ints  # [span]: the gold cluster, or UNLABELED
    group: int
    is_partial: bool


def build_examples(
    tokens: TokenizedCollection,
    encoder: TransformerEncoder,
    labels: pd.DataFrame,
    groups: pd.DataFrame,
    config: MentionEncoderConfig,
) -> list[Example]:
    """Return an example for each window that has a span. `labels` and `groups` are the tables of those names.

    The windows have the labeled sentences and `config.context_fraction` of the others, which are less informative.
    """
    collection = tokens.collection
    needs_detection = groups.needs_detection.to_numpy()
    labels = labels.assign(doc_index=pd.Index(collection.documents.doc_id).get_indexer(labels.doc_id))
    labels = labels.assign(sentence_index=find_covering_rows(collection, collection.sentences, labels))
    labels = labels[labels.sentence_index != UNLABELED]
    gold_starts, gold_ends = tokens.find_token_spans(labels)

    is_gold = np.zeros(len(tokens.ids), bool)
    is_gold[concatenate_ranges(gold_starts, gold_ends)] = True
    word_bounds = np.append(np.flatnonzero(tokens.find_word_starts()), len(tokens.ids))
    token_docs = collection.sentences.doc_index.to_numpy().repeat(np.diff(tokens.sentence_offsets))
    is_other_word = (needs_detection[token_docs] & ~is_gold)[word_bounds[:-1]]
    other_words = np.c_[word_bounds[:-1], word_bounds[1:], np.full(len(is_other_word), UNLABELED)][is_other_word]
    rows = np.concatenate([np.c_[gold_starts, gold_ends, pd.factorize(labels.cluster_id)[0]], other_words])
    rows = rows[np.argsort(rows[:, 0], kind="stable")]

    is_selected = np.random.default_rng(config.seed).random(len(collection.sentences)) < config.context_fraction
    is_selected[labels.sentence_index] = True
    examples = []
    span_starts = rows[:, 0].copy()
    for window in build_windows(tokens, encoder, is_selected, config.window_tokens):
        indices = window.token_indices
        start_row, end_row = np.searchsorted(span_starts, [indices[0], indices[-1] + 1])
        candidates = rows[start_row:end_row]
        window_rows = candidates[np.isin(candidates[:, 0], indices)]
        if len(window_rows):
            spans = np.searchsorted(indices, window_rows[:, :2])
            group = int(groups.group.iloc[window.doc_index])
            is_partial = bool(needs_detection[window.doc_index])
            examples.append(Example(window, spans, window_rows[:, 2], group, is_partial))
    return examples


def sample_batches(
    examples: Sequence[Example],
    document_tfidf: DocumentTfidf,
    batch_tokens: int,
    total_tokens: float,
    rng: np.random.Generator,
) -> list[list[Example]]:
    """Sample batches of `examples` of about `batch_tokens` until they have `total_tokens`.

    A batch comes from one group, since labels do not link two groups. Groups are drawn in proportion to their tokens.
    """
    lengths = np.array([example.window.token_count for example in examples])
    group_indices = list(pd.Series(lengths).groupby([example.group for example in examples]).indices.values())
    group_examples = [[examples[index] for index in indices] for indices in group_indices]
    samplers = [_sample_group_batches(members, document_tfidf, batch_tokens, rng) for members in group_examples]
    group_tokens = np.array([lengths[indices].sum() for indices in group_indices])
    batch_rates = group_tokens / np.minimum(group_tokens, batch_tokens)
    batches = []
    while total_tokens > 0:
        batches.append(next(samplers[rng.choice(len(samplers), p=batch_rates / batch_rates.sum())]))
        total_tokens -= sum(example.window.token_count for example in batches[-1])
    return batches


def _sample_group_batches(
    examples: Sequence[Example], document_tfidf: DocumentTfidf, batch_tokens: int, rng: np.random.Generator
) -> Iterator[list[Example]]:
    """Fill half of a batch with windows that resemble a random one, and the rest with those that share their events."""
    lengths = np.array([example.window.token_count for example in examples])
    document_vectors = document_tfidf.combined[np.array([example.window.doc_index for example in examples])]
    clusters = [np.setdiff1d(example.clusters, UNLABELED) for example in examples]
    rows = np.arange(len(examples)).repeat([len(ids) for ids in clusters])
    columns = pd.factorize(np.concatenate(clusters))[0]
    weights = np.bincount(columns)[columns] ** -0.5  # a rare event needs its few other mentions most
    events = sparse.csr_array((weights, (rows, columns)), shape=(len(examples), len(columns) + 1))
    use_counts = np.zeros(len(examples))
    while True:
        noise = rng.uniform(0, SAMPLING_NOISE, len(examples)) - REPEAT_PENALTY * use_counts
        selected = np.array([noise.argmax()])
        similarity = (document_vectors @ document_vectors[selected].T).toarray()[:, 0].clip(max=0.5)
        for budget in (batch_tokens / 2, batch_tokens):
            shared_events = events @ events[selected].sum(0).clip(max=0.5)
            scores = similarity + shared_events.clip(max=0.5) + noise
            scores[selected] = np.inf
            order = np.argsort(-scores, kind="stable")
            selected = order[: np.searchsorted(lengths[order].cumsum(), budget) + 1]
        use_counts[selected] += 1
        yield [examples[index] for index in selected]
