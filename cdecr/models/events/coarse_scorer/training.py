"""Training the coarse scorer with weighted binary cross-entropy."""

import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Bools, Ints
from cdecr.config import CoarseScorerConfig
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.errors import InputError
from cdecr.models.events.coarse_scorer.model import CoarseScorer, stack_deep_embeddings
from cdecr.models.events.pair_sampling import compute_pair_targets, compute_pair_weights
from cdecr.nn.layers import stack_vectors
from cdecr.nn.training_loop import make_shuffled_batches, set_seed, train_model

BATCH_SIZE = 512


def train_coarse_scorer(
    pair_features: pd.DataFrame,
    trigger_embeddings: pd.DataFrame,
    gold_clusters: Ints,
    is_generic: Bools,
    config: CoarseScorerConfig,
) -> CoarseScorer:
    """Train a coarse scorer on every feature column of `pair_features`.

    Args:
        gold_clusters: The gold cluster id of each mention, or `UNLABELED`.
        is_generic: Whether each mention is in the corpus's generic cluster. If none is, the model gets no generic
            classifier.
    """
    targets = torch.from_numpy(compute_pair_targets(pair_features, gold_clusters)).float()
    if len(targets.unique()) < 2:
        raise InputError(
            "Training needs both coreferent and non-coreferent candidate pairs. Label more events, or lower "
            "candidates.min_retrieval_score (with a mention encoder, candidates.min_logit)."
        )
    rng = set_seed(config.seed)
    deep_embeddings = stack_deep_embeddings(trigger_embeddings)
    model = CoarseScorer(
        feature_names=pair_features.columns.drop(PAIR_COLUMNS).tolist(),
        hidden_size=config.hidden_size,
        dropout=config.dropout,
        embedding_size=deep_embeddings.shape[1],
        projection_size=config.projection_size,
        generic_threshold=config.generic_threshold if is_generic.any() else 1,
    )
    features = model.select_features(pair_features)
    model.standardize.fit(features)
    if model.trigger_projection is not None:
        model.trigger_projection.standardize.fit(deep_embeddings)

    first = pair_features.first_mention_index.to_numpy()
    second = pair_features.second_mention_index.to_numpy()
    weights = torch.from_numpy(compute_pair_weights(pair_features, gold_clusters, config.cluster_size_exponent))

    def compute_loss(rows: Ints) -> Tensor:
        logits = model(features[rows], deep_embeddings, first[rows], second[rows])
        return nn.functional.binary_cross_entropy_with_logits(logits, targets[rows], weights[rows])

    batches = make_shuffled_batches(len(features), BATCH_SIZE, config.epochs, rng)
    train_model(model, batches, compute_loss, config.learning_rate, "Training the coarse scorer")
    if model.generic_classifier is not None:
        model.generic_classifier.fit(stack_vectors(trigger_embeddings.embedding), is_generic)
    return model
