"""Training the cross-encoder with weighted binary cross-entropy and the auxiliary losses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Bools, Ints
from cdecr.config import CrossEncoderConfig
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.errors import InputError
from cdecr.models.events.cross_encoder.auxiliary_losses import AuxiliaryLabels, AuxiliaryLoss
from cdecr.models.events.cross_encoder.model import CrossEncoder, encode_triggers
from cdecr.models.events.cross_encoder.sequences import InputSequence, batch_sequences, concatenate_pair_rows
from cdecr.models.events.pair_sampling import compute_pair_targets, compute_pair_weights
from cdecr.nn.checkpoint import Checkpoint
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.lora import select_lora_layers
from cdecr.nn.training_loop import set_seed, train_model

BATCH_TOKENS = 1024
STATISTICS_BATCH_COUNT = 20  # the batches to which the standardization is fitted


def train_cross_encoder(
    pairs: pd.DataFrame,
    sequences: Sequence[InputSequence],
    gold_clusters: Ints,
    auxiliary_labels: AuxiliaryLabels,
    encoder: TransformerEncoder,
    config: CrossEncoderConfig,
    checkpoint: Checkpoint | None = None,
) -> CrossEncoder:
    """Train for `config.epochs`, or until `encoder` has processed `config.max_training_tokens`.

    Args:
        pairs: A result of `attach_sequence_ids`.
        sequences: The result of `build_sequences` for `pairs`.
        gold_clusters: The gold cluster id of each mention, or `UNLABELED`.
        checkpoint: Stores the training state periodically, and resumes from it.
    """
    if not sequences:
        raise InputError(
            "No training pair was selected for the cross-encoder. "
            "Lower pair_selection.min_coarse_probability, or label more events."
        )
    rng = set_seed(config.seed)
    device = encoder.device
    top_layer, shapes = select_lora_layers(encoder, config.lora_layer_range)
    model = CrossEncoder(
        hidden_size=encoder.hidden_size,
        layer=top_layer,
        shapes=shapes,
        lora_rank=config.lora_rank,
        head=config.head,
        dropout=config.dropout,
        node_embedding_size=len(pairs.lca_embedding.iloc[0]),
        path_vocabulary=sorted({*path.split() for path in pairs.path}),
        use_tree_distances=config.use_tree_distances,
        use_trees=config.use_trees,
    ).to(device)
    batches = _build_batches(pairs, sequences, config, rng)
    with torch.no_grad():
        sample = [encode_triggers(encoder, top_layer, batch) for batch in batches[:STATISTICS_BATCH_COUNT]]
        model.standardize.fit(torch.cat(sample))
    targets = torch.tensor(compute_pair_targets(pairs, gold_clusters), dtype=torch.float32, device=device)
    weights = torch.tensor(compute_pair_weights(pairs, gold_clusters, config.cluster_size_exponent), device=device)
    auxiliary_loss = AuxiliaryLoss(auxiliary_labels, encoder.hidden_size, config).to(device)

    def mask_tokens(sequence: InputSequence) -> InputSequence:
        token_ids = sequence.token_ids
        is_masked = (rng.random(len(token_ids)) < config.token_mask_probability) & (token_ids != encoder.separator_id)
        return replace(sequence, token_ids=np.where(is_masked, encoder.mask_token_id, token_ids))

    def compute_loss(batch: Sequence[InputSequence]) -> Tensor:
        triggers, entities = _encode_triggers_and_entities(encoder, top_layer, batch, auxiliary_labels)
        rows = concatenate_pair_rows(batch)
        pair_counts = torch.tensor([len(sequence.pair_rows) for sequence in batch], device=device)
        # Without this factor, a sequence with many pairs would dominate a sequence with one.
        sequence_weights = pair_counts.rsqrt().repeat_interleave(pair_counts)
        pair_loss = nn.functional.binary_cross_entropy_with_logits(
            model(triggers, batch, pairs), targets[rows], weights[rows] * sequence_weights / sequence_weights.mean()
        )
        return pair_loss + auxiliary_loss(batch, model.standardize(triggers), list(map(model.standardize, entities)))

    masked_batches = [list(map(mask_tokens, batch)) for batch in batches]
    modules = nn.ModuleList([model, auxiliary_loss])
    description = "Training the cross-encoder"
    with model.adapter.attach(encoder):
        train_model(modules, masked_batches, compute_loss, config.learning_rate, description, checkpoint)
    return model.cpu()


def _encode_triggers_and_entities(
    encoder: TransformerEncoder, layer: int, batch: Sequence[InputSequence], labels: AuxiliaryLabels
) -> tuple[Tensor, Sequence[Tensor]]:
    """Return the embeddings of all triggers of `batch`, and those of each sequence's entities, in one forward pass."""
    extended_sequences = []
    span_counts = []
    for sequence in batch:
        entity_spans = labels.get_entities(sequence)[:, :2]
        spans = np.concatenate([sequence.trigger_spans, entity_spans])
        extended_sequences.append(replace(sequence, trigger_spans=spans))
        span_counts += [len(sequence.trigger_spans), len(entity_spans)]
    embeddings = encode_triggers(encoder, layer, extended_sequences).split(span_counts)
    return torch.cat(embeddings[::2]), embeddings[1::2]


def _build_batches(
    pairs: pd.DataFrame, sequences: Sequence[InputSequence], config: CrossEncoderConfig, rng: np.random.Generator
) -> list[list[InputSequence]]:
    """Return the shuffled batches of all epochs, up to the one that reaches `config.max_training_tokens`."""
    batches = []
    token_count = 0
    for is_scheduled in _sample_epoch_schedule(pairs, sequences, config, rng):
        epoch_sequences = [sequences[index] for index in np.flatnonzero(is_scheduled).tolist()]
        for indices in batch_sequences(epoch_sequences, BATCH_TOKENS, rng):
            if token_count < config.max_training_tokens:
                batch = [epoch_sequences[index] for index in indices]
                batches.append(batch)
                token_count += sum(len(sequence.token_ids) for sequence in batch)
    return batches


def _sample_epoch_schedule(
    pairs: pd.DataFrame, sequences: Sequence[InputSequence], config: CrossEncoderConfig, rng: np.random.Generator
) -> Bools:
    """Return [epoch, sequence]: whether each epoch has each of `sequences`.

    A subtopic with many documents has many sequences, and the model would memorize it if every epoch had them all.
    So a sequence is in only as many epochs as let its mentions occur about `config.max_mention_repeats` times.
    """
    mention_pairs = pairs[PAIR_COLUMNS].to_numpy()
    sequence_mentions = [np.unique(mention_pairs[sequence.pair_rows]) for sequence in sequences]
    occurrence_counts = np.bincount(np.concatenate(sequence_mentions))
    epoch_counts = np.array([config.max_mention_repeats / occurrence_counts[rows].mean() for rows in sequence_mentions])
    epoch_ranks = rng.permuted(np.tile(np.arange(config.epochs)[:, None], len(sequences)), axis=0)
    return epoch_ranks + rng.random(len(sequences)) < epoch_counts
