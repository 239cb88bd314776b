"""The exact search for the most coherent sequence of sentences between two documents."""

from itertools import permutations

import numpy as np

from cdecr.algorithms.arrays import Floats, Ints


def search_bridges(
    start_scores: Floats, transition_scores: Floats, end_scores: Floats, sentence_count: int
) -> tuple[Floats, Ints]:
    """Find the best bridge of `sentence_count` distinct sentences `s, t, …, u` from each document `i` to each `j`.

    Its score is `start_scores[i, s] + transition_scores[s, t] + … + end_scores[u, j]`. The search enumerates every
    core, which is a bridge without its first and last sentence, but has at least one sentence. A core's prefix and
    suffix sentence can conflict only with each other, so the two best of each suffice.

    Args:
        start_scores: [document, sentence].
        transition_scores: [sentence, sentence].
        end_scores: [sentence, document].
        sentence_count: 1 to 4.

    Returns:
        The maximum scores, [i, j], and the sentence indices of the bridges, [i, j, position].
    """
    has_prefix = sentence_count > 1
    has_suffix = sentence_count > 2
    cores = np.array(list(permutations(range(len(transition_scores)), max(sentence_count - 2, 1))))
    prefix_scores, prefixes = _find_best_extensions(start_scores, transition_scores, cores, has_prefix)
    suffix_scores, suffixes = _find_best_extensions(end_scores.T, transition_scores.T, cores[:, ::-1], has_suffix)
    core_scores = transition_scores[cores[:, :-1], cores[:, 1:]].sum(1, keepdims=True)

    best_scores = []
    best_bridges = []
    end_docs = np.arange(len(suffix_scores))
    for partial_scores, document_prefixes in zip(prefix_scores + core_scores, prefixes, strict=True):
        scores = partial_scores[:, :, None] + suffix_scores[:, :, None]  # [j, core, prefix, suffix]
        if has_suffix:
            is_repeated = (document_prefixes[:, :, None] == suffixes[:, :, None]).any(-1)
            scores[is_repeated] = -np.inf
        flat_indices = scores.reshape(len(end_docs), -1).argmax(1)
        core, prefix, suffix = np.unravel_index(flat_indices, scores.shape[1:])
        best_scores.append(scores[end_docs, core, prefix, suffix])
        best_bridges.append(np.c_[document_prefixes[core, prefix], cores[core], suffixes[end_docs, core, suffix]])
    return np.array(best_scores), np.array(best_bridges)


def _find_best_extensions(
    start_scores: Floats, transition_scores: Floats, cores: Ints, adds_sentence: bool
) -> tuple[Floats, Ints]:
    """Find the best paths from each document to the first sentence of each core.

    Returns:
        The scores, [document, core, path], and the intermediate sentences, [document, core, path, sentence]. With
        `adds_sentence` there are two paths of one sentence, and otherwise there is one path of none.
    """
    document_count = len(start_scores)
    if not adds_sentence:
        return start_scores[:, cores[:, :1]], np.zeros((document_count, len(cores), 1, 0), int)
    entry_scores = transition_scores[:, cores[:, 0]].T.copy()  # [core, sentence]
    np.put_along_axis(entry_scores, cores, -np.inf, 1)
    best_sentences = np.array([np.argpartition(-(row + entry_scores), 1)[:, :2] for row in start_scores])
    doc_indices = np.arange(document_count)[:, None, None]
    scores = start_scores[doc_indices, best_sentences] + np.take_along_axis(entry_scores[None], best_sentences, 2)
    return scores, best_sentences[..., None]
