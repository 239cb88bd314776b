"""Selecting the pairs for the cross-encoder within a token budget, by the uncertainty of the coarse scorer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
lazy from scipy.special import expit

from cdecr.algorithms.arrays import Bools, Floats, Ints
from cdecr.algorithms.pair_graph import decode_pairs, encode_pairs
from cdecr.config import PairSelectionConfig
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.models.events.cross_encoder.pair_priorities import compute_pair_priorities
from cdecr.models.events.cross_encoder.passages import Passages

MAX_OPEN_SEQUENCES = 8  # only this many of the latest sequences of two documents are searched for capacity


@dataclass
class _SequencePlan:
    """The passages of one input sequence. `token_count` includes the tokens that are reserved for a bridge."""

    is_within_document: bool
    token_count: int
    passage_indices: set[int] = field(default_factory=set)


def compute_token_budget(passages: Passages, config: PairSelectionConfig) -> float:
    """Return the maximum total length of the input sequences that `config` allows for the collection of `passages`."""
    return max(config.token_budget_ratio * len(passages.tokens.ids), config.min_token_budget)


def select_pairs(
    passages: Passages,
    coarse_scores: pd.DataFrame,
    min_coarse_probability: float,
    token_budget: float,
    merge_threshold: float | None = None,
    is_context: Bools | None = None,
) -> pd.DataFrame:
    """Select rows of `coarse_scores` for the cross-encoder, by descending uncertainty per token.

    An input sequence scores every candidate pair between its passages, and not only those that it was selected for.

    Args:
        min_coarse_probability: A pair below this value does not add an input sequence.
        token_budget: The maximum total length of the input sequences.
        merge_threshold: See `compute_pair_priorities`.
        is_context: For each document, whether it is only context. A pair of two such documents is never selected.

    Returns:
        The table `selected_pairs`: the two mention indices and the `sequence_id` of each selected pair.
    """
    mention_docs = passages.tokens.collection.mentions.doc_index.to_numpy()
    passage_docs = np.zeros(len(passages.token_indices), int)
    passage_docs[passages.mention_passages] = mention_docs
    pairs = coarse_scores[PAIR_COLUMNS]
    probabilities = expit(coarse_scores.logit.to_numpy(float))
    priorities = compute_pair_priorities(pairs.assign(probability=probabilities), len(mention_docs), merge_threshold)
    passage_keys = encode_pairs(
        passages.mention_passages[pairs.first_mention_index], passages.mention_passages[pairs.second_mention_index]
    )
    is_eligible = probabilities >= min_coarse_probability
    if is_context is not None:
        is_eligible &= ~is_context[mention_docs[pairs.to_numpy(int)]].all(axis=1)
    passage_pairs = _rank_passage_pairs(passages, passage_keys[is_eligible], priorities[is_eligible])
    plans = _pack_sequences(passages, passage_docs.tolist(), passage_pairs, token_budget)

    rows = [
        (first, second, sequence_id)
        for sequence_id, plan in enumerate(plans)
        for first in plan.passage_indices
        for second in plan.passage_indices
        if first <= second and (plan.is_within_document or passage_docs[first] != passage_docs[second])
    ]
    first_passages, second_passages, sequence_ids = np.array(rows, int).reshape(-1, 3).T
    selected_keys, first_occurrences = np.unique(encode_pairs(first_passages, second_passages), return_index=True)
    key_indices = pd.Index(selected_keys).get_indexer(passage_keys)
    is_selected = key_indices >= 0
    selected_pairs = pairs[is_selected].reset_index(drop=True)
    return selected_pairs.assign(sequence_id=sequence_ids[first_occurrences][key_indices[is_selected]])


def _rank_passage_pairs(passages: Passages, passage_keys: Ints, priorities: Floats) -> Iterator[tuple[int, int]]:
    """Iterate over the distinct pairs of passages in `passage_keys`, by descending sum of `priorities` per token."""
    unique_keys, inverse = np.unique(passage_keys, return_inverse=True)
    first_passages, second_passages = decode_pairs(unique_keys)
    passage_lengths = np.array([len(indices) for indices in passages.token_indices])
    token_counts = passage_lengths[first_passages] + passage_lengths[second_passages]
    order = np.argsort(-np.bincount(inverse, priorities) / token_counts, kind="stable")
    return zip(map(int, first_passages[order]), map(int, second_passages[order]), strict=True)


def _pack_sequences(
    passages: Passages, passage_docs: list[int], passage_pairs: Iterable[tuple[int, int]], token_budget: float
) -> list[_SequencePlan]:
    """Add each of `passage_pairs` to the sequence of its documents that grows least, until `token_budget` is spent."""
    plans_by_docs: dict[tuple[int, int], list[_SequencePlan]] = defaultdict(list)
    for first, second in passage_pairs:
        plans = plans_by_docs[passage_docs[first], passage_docs[second]]
        is_within_document = passage_docs[first] == passage_docs[second]
        new_plan = _SequencePlan(is_within_document, 0 if is_within_document else passages.reserved_bridge_tokens)
        options = []
        for plan in (*plans[-MAX_OPEN_SEQUENCES:], new_plan):
            added_tokens = sum(len(passages.token_indices[index]) for index in {first, second} - plan.passage_indices)
            if plan.token_count + added_tokens <= passages.max_sequence_tokens:
                options.append((added_tokens, plan))
        added_tokens, best_plan = min(options, key=lambda option: option[0])

        is_new = best_plan is new_plan
        token_budget -= added_tokens + (new_plan.token_count if is_new else 0)
        if token_budget < 0:
            break
        if is_new:
            plans.append(new_plan)
        best_plan.passage_indices |= {first, second}
        best_plan.token_count += added_tokens
    return [*plans for plans in plans_by_docs.values()]
