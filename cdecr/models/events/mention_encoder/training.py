"""Training the mention encoder on all pairs of spans in a batch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from cdecr.algorithms.arrays import compute_offsets
from cdecr.config import MentionEncoderConfig
from cdecr.data.labels import UNLABELED
from cdecr.models.events.mention_encoder.dataset import Example, sample_batches
from cdecr.models.events.mention_encoder.embedding_scores import compute_pair_logits
from cdecr.models.events.mention_encoder.model import MentionEncoder
from cdecr.models.events.mention_encoder.windows import Window, build_input_sequences
from cdecr.models.subtopics import DocumentTfidf
from cdecr.nn.checkpoint import Checkpoint
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.layers import compute_span_means
from cdecr.nn.lora import select_lora_layers
from cdecr.nn.training_loop import set_seed, train_model

STATISTICS_BATCH_COUNT = 4  # the batches to which the standardization is fitted
TITLE_DROPOUT = 0.3  # users' articles often have no title


def train_mention_encoder(
    examples: Sequence[Example],
    document_tfidf: DocumentTfidf,
    encoder: TransformerEncoder,
    config: MentionEncoderConfig,
    checkpoint: Checkpoint | None = None,
) -> MentionEncoder:
    """Train for `config.epochs` times the tokens of `examples`. `document_tfidf` is that of their collection."""
    rng = set_seed(config.seed)
    top_layer, shapes = select_lora_layers(encoder, config.lora_layer_range)
    model = MentionEncoder(
        hidden_size=encoder.hidden_size,
        layer=top_layer,
        shapes=shapes,
        lora_rank=config.lora_rank,
        embedding_size=config.embedding_size,
        window_tokens=config.window_tokens,
        dropout=config.dropout,
    ).to(encoder.device)

    def apply_augmentation(window: Window) -> Window:
        is_masked = rng.random(len(window.body_ids)) < config.token_mask_probability
        title_ids = window.title_ids[:0] if rng.random() < TITLE_DROPOUT else window.title_ids
        body_ids = np.where(is_masked, encoder.mask_token_id, window.body_ids)
        return replace(window, title_ids=title_ids, body_ids=body_ids)

    def encode_spans(batch: Sequence[Example]) -> Tensor:
        sequences, body_indices = build_input_sequences([example.window for example in batch], encoder.separator_id)
        [states] = encoder(sequences, top_layer, body_indices)
        shifts = compute_offsets([len(example.window.body_ids) for example in batch])[:-1]
        spans = np.concatenate([example.spans + shift for example, shift in zip(batch, shifts, strict=True)])
        return compute_span_means(states, *spans.T)

    def compute_batch_loss(batch: Sequence[Example]) -> Tensor:
        embeddings, salience = model(encode_spans(batch))
        return compute_loss(embeddings, salience, batch, config)

    total_tokens = config.epochs * sum(example.window.token_count for example in examples)
    batches = [
        [replace(example, window=apply_augmentation(example.window)) for example in batch]
        for batch in sample_batches(examples, document_tfidf, config.batch_tokens, total_tokens, rng)
    ]
    with torch.no_grad():
        model.standardize.fit(torch.cat([encode_spans(batch) for batch in batches[:STATISTICS_BATCH_COUNT]]))
    with model.adapter.attach(encoder):
        train_model(
            model, batches, compute_batch_loss, config.learning_rate, "Training the mention encoder", checkpoint
        )
    return model.cpu()


def compute_loss(
    embeddings: Tensor, salience: Tensor, batch: Sequence[Example], config: MentionEncoderConfig
) -> Tensor:
    """Return the loss for each labeled span: pairwise cross-entropy, a contrastive term, and that of salience.

    Two unlabeled spans may be of one event that no other article reports. They are ignored within a document,
    and are a negative of weight `config.unlabeled_weight` across documents.
    """
    device = embeddings.device
    clusters = torch.tensor(np.concatenate([example.clusters for example in batch]), device=device)
    example_docs = [np.full(len(example.clusters), example.window.doc_index) for example in batch]
    doc_indices = torch.tensor(np.concatenate(example_docs), device=device)
    is_labeled = clusters != UNLABELED
    labeled_count = is_labeled.sum().clamp(min=16)

    logits = compute_pair_logits(embeddings @ embeddings.T)  # [span, span]
    is_same_event = (clusters[:, None] == clusters) & is_labeled
    is_unlabeled_pair = ~is_labeled[:, None] & ~is_labeled
    size_weights = is_same_event.sum(1).clamp(min=1) ** -config.cluster_size_exponent
    weights = torch.where(
        is_unlabeled_pair,
        config.unlabeled_weight * (doc_indices[:, None] != doc_indices),
        size_weights[:, None] * size_weights,
    ).fill_diagonal_(0)
    loss = binary_cross_entropy_with_logits(logits, is_same_event.float(), weights, reduction="sum") / 2

    # Each positive competes with all negatives of its anchor. The fill value keeps an anchor without any finite.
    anchor_logits = logits[is_labeled]
    negatives = anchor_logits.masked_fill(is_same_event[is_labeled], -1e4).logsumexp(1, keepdim=True)
    positives = is_same_event.clone().fill_diagonal_(False)[is_labeled]
    contrastive = (nn.functional.softplus(negatives - anchor_logits) * positives).sum(1) / positives.sum(1).clamp(min=1)
    loss = loss + config.contrastive_weight * contrastive.sum()

    # Where every event is labeled, a label does not say that the event is reported elsewhere.
    salience_loss = binary_cross_entropy_with_logits(salience, is_labeled.float(), reduction="sum")
    salience_weight = int(batch[0].is_partial)
    return (loss + salience_weight * salience_loss) / labeled_count
