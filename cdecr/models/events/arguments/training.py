"""Training the argument scorer on partial labels: each pair has a set of roles, one of which is right."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from cdecr.algorithms.arrays import Bools, Ints, compute_offsets
from cdecr.config import ArgumentScorerConfig
from cdecr.errors import InputError
from cdecr.io.corpora.dependency_roles import RoleLabel
from cdecr.models.events.arguments.model import CLASSES, ArgumentScorer
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.nn.training_loop import make_shuffled_batches, set_seed, train_model

BATCH_SENTENCES = 24


@dataclass(frozen=True)
class SentenceExample:
    """The labeled pairs of one sentence."""

    states: Tensor  # [token, input_size]
    pair_spans: Ints  # [pair, 4], as `ArgumentScorer.forward` takes them
    is_allowed: Bools  # [pair, class]


def build_examples(tokens: TokenizedCollection, states: Tensor, labels: Iterable[RoleLabel]) -> list[SentenceExample]:
    """Return an example for each sentence of `tokens` that has some of `labels`. `states` has a row for each token."""
    collection = tokens.collection
    pairs = pd.DataFrame(labels, columns=["doc_id", "start", "end", "entity_start", "entity_end", "roles"])
    pairs["doc_index"] = pd.Index(collection.documents.doc_id).get_indexer(pairs.doc_id)
    sentence_starts = collection.get_global_offsets(collection.sentences)
    pairs["sentence_index"] = np.searchsorted(sentence_starts, collection.get_global_offsets(pairs), "right") - 1
    entity_mentions = pairs.assign(start=pairs.entity_start, end=pairs.entity_end)
    pair_spans = np.column_stack([*tokens.find_token_spans(pairs), *tokens.find_token_spans(entity_mentions)])
    is_allowed = np.array([[name in roles for name in CLASSES] for roles in pairs.roles])

    examples = []
    for sentence_index, rows in pairs.groupby("sentence_index").indices.items():
        start, end = tokens.sentence_offsets[sentence_index : sentence_index + 2]
        spans = (pair_spans[rows] - start).clip(max=end - start)
        examples.append(SentenceExample(states[start:end], spans, is_allowed[rows]))
    return examples


def train_argument_scorer(examples: Sequence[SentenceExample], config: ArgumentScorerConfig) -> ArgumentScorer:
    """Return a scorer that maximizes the probability of the allowed roles in `examples`."""
    if not examples:
        raise InputError("argument_scorer.source labels no training mention that has an entity in its sentence.")
    rng = set_seed(config.seed)
    model = ArgumentScorer(examples[0].states.shape[1], config.hidden_size, config.dropout, config.min_probability)
    model.token_encoder.standardize.fit(torch.cat([example.states for example in examples]))

    def compute_loss(indices: Ints) -> Tensor:
        batch = [examples[index] for index in indices]
        lengths = np.array([len(example.states) for example in batch])
        offsets = compute_offsets(lengths)
        pair_spans = np.concatenate([example.pair_spans + offsets[index] for index, example in enumerate(batch)])
        is_allowed = torch.from_numpy(np.concatenate([example.is_allowed for example in batch]))
        logits = model(torch.cat([example.states for example in batch]), lengths, pair_spans)
        return -logits.log_softmax(1).masked_fill(~is_allowed, -torch.inf).logsumexp(1).mean()

    batches = make_shuffled_batches(len(examples), BATCH_SENTENCES, config.epochs, rng)
    train_model(model, batches, compute_loss, config.learning_rate, "Training the argument scorer")
    return model
