"""Training the coherence model to rank two orders that share a sub-order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints
from cdecr.config import CoherenceConfig
from cdecr.data.collection import Collection
from cdecr.errors import InputError
from cdecr.models.coherence.rgcn import CoherenceModel, NodeFeatures
from cdecr.nn.training_loop import make_shuffled_batches, set_seed, train_model

BATCH_SIZE = 128
EVALUATION_EPOCHS = 5  # each samples new negatives


@dataclass(frozen=True)
class RankingBatch:
    """Pairs of orders. A positive is consecutive sentences. Its negative has another first or last sentence."""

    positives: Ints  # [instance, position], sentence indices
    negatives: Ints
    doc_indices: Ints  # [instance]


def sample_batches(collection: Collection, config: CoherenceConfig, rng: np.random.Generator) -> Iterator[RankingBatch]:
    """Yield one epoch: every 2 to `config.order_length` consecutive sentences of `collection`, once for each end.

    The replacement sentence is from the same document, so that only the order distinguishes positive and negative.
    """
    sentence_docs = collection.sentences.doc_index.to_numpy()
    document_offsets = collection.get_row_offsets(collection.sentences)
    sentence_indices = np.arange(len(sentence_docs))
    for length in range(2, config.order_length + 1):
        ends_in_document = sentence_indices + length <= document_offsets[sentence_docs + 1]
        has_replacement = np.diff(document_offsets)[sentence_docs] > length
        starts = sentence_indices[ends_in_document & has_replacement]
        positives = np.tile(starts[:, None] + np.arange(length), (2, 1))
        doc_indices = sentence_docs[positives[:, 0]]

        # Sample uniformly from the document's sentences that are not in the positive.
        replacements = rng.integers(document_offsets[doc_indices], document_offsets[doc_indices + 1] - length)
        replacements[replacements >= positives[:, 0]] += length
        replaced_positions = np.repeat([0, -1], len(starts))
        negatives = positives.copy()
        negatives[np.arange(len(negatives)), replaced_positions] = replacements

        if config.instances == "event-related":
            keep_mask = collection.is_event_sentence[np.hstack([positives, negatives])].any(1)
            positives = positives[keep_mask]
            negatives = negatives[keep_mask]
            doc_indices = doc_indices[keep_mask]
        for indices in make_shuffled_batches(len(doc_indices), BATCH_SIZE, 1, rng):
            yield RankingBatch(positives[indices], negatives[indices], doc_indices[indices])


def train_coherence_model(
    collection: Collection, node_features: NodeFeatures, config: CoherenceConfig
) -> CoherenceModel:
    """Train a model on the sentence orders of `collection`, with a margin ranking loss."""
    rng = set_seed(config.seed)
    input_size = node_features.sentence_embeddings.shape[1]
    model = CoherenceModel(input_size, config.hidden_size, config.dropout, config.order_length)
    model.standardize.fit(node_features.sentence_embeddings)
    batches = [*sample_batches(collection, config, rng) for _ in range(config.epochs)]
    if not batches:
        raise InputError("The coherence model needs training documents with at least 3 sentences. Add such documents.")

    def compute_loss(batch: RankingBatch) -> Tensor:
        return (config.margin - _compute_margin(model, node_features, batch)).relu().mean()

    shuffled_batches = [batches[index] for index in rng.permutation(len(batches))]
    train_model(model, shuffled_batches, compute_loss, config.learning_rate, "Training the coherence model")
    return model


@torch.no_grad()
def compute_ranking_accuracy(
    collection: Collection, node_features: NodeFeatures, model: CoherenceModel, config: CoherenceConfig
) -> dict[str, float]:
    """Return the percentage of instances in `collection` whose positive is ranked above its negative.

    The key `model` is for `model`, and `cosine` for a baseline that sums the cosine similarities of adjacent sentences.
    """
    rng = np.random.default_rng(0)
    batches = [*sample_batches(collection, config, rng) for _ in range(EVALUATION_EPOCHS)]
    instance_count = sum(len(batch.doc_indices) for batch in batches)
    unit_embeddings = nn.functional.normalize(model.standardize(node_features.sentence_embeddings), dim=1)

    def sum_adjacent_cosines(orders: Ints) -> Tensor:
        return (unit_embeddings[orders[:, :-1]] * unit_embeddings[orders[:, 1:]]).sum((1, 2))

    def compute_cosine_margin(batch: RankingBatch) -> Tensor:
        return sum_adjacent_cosines(batch.positives) - sum_adjacent_cosines(batch.negatives)

    def compute_accuracy(compute_margin: Callable[[RankingBatch], Tensor]) -> float:
        correct_count = sum(int((compute_margin(batch) > 0).sum()) for batch in batches)
        return round(100 * correct_count / max(instance_count, 1), 4)

    return {
        "model": compute_accuracy(partial(_compute_margin, model, node_features)),
        "cosine": compute_accuracy(compute_cosine_margin),
    }


def _compute_margin(model: CoherenceModel, node_features: NodeFeatures, batch: RankingBatch) -> Tensor:
    """Return the score of each positive in `batch` minus the score of its negative."""
    orders = np.vstack([batch.positives, batch.negatives])
    positive_scores, negative_scores = model(node_features, orders, np.tile(batch.doc_indices, 2)).chunk(2)
    return positive_scores - negative_scores
