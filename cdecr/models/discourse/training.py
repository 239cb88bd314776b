"""Training the parser on a treebank."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints, argmax_by_group, batch_by_length, concatenate_ranges
from cdecr.config import ParserConfig
from cdecr.data.collection import Collection
from cdecr.data.rst_tree import Tree
from cdecr.models.discourse.inference import classify_boundaries
from cdecr.models.discourse.parser import Boundary, Parser
from cdecr.nn.layers import compute_grouped_logsumexp, stack_vectors
from cdecr.nn.training_loop import set_seed, train_model

BATCH_EDUS = 500
LABEL_SMOOTHING = 0.05
PARAGRAPH_DROPOUT = 0.2  # the probability of hiding a document's paragraph breaks, because many corpora have none


def train_parser(collection: Collection, edus: pd.DataFrame, trees: pd.DataFrame, config: ParserConfig) -> Parser:
    """Train a parser on the gold `edus` and `trees` of `collection`. `trees` has one row for each document, in order.

    The target split of any span is the boundary within it that is highest in the gold tree. So with
    `config.dynamic_oracle`, the spans of the predicted trees are training examples too.
    """
    rng = set_seed(config.seed)
    edu_embeddings = stack_vectors(edus.embedding)
    edu_boundaries = classify_boundaries(collection, edus)
    document_offsets = collection.get_row_offsets(edus)
    document_nodes = [Tree(*tree).list_nodes() for tree in zip(trees.splits, trees.labels, strict=True)]
    labels = sorted({node.label for nodes in document_nodes for node in nodes})
    model = Parser(edu_embeddings.shape[1], config.hidden_size, config.dropout, labels)
    model.standardize.fit(edu_embeddings)

    # For each EDU: the sizes of the children and the label of the gold node that splits before it, or 0 if none does.
    left_sizes, right_sizes, label_ids = np.zeros((3, len(edus)), np.int64)
    for document_offset, nodes in zip(document_offsets, document_nodes, strict=False):
        for node in nodes:
            edu_index = document_offset + node.split
            left_sizes[edu_index] = node.split - node.start
            right_sizes[edu_index] = node.end - node.split
            label_ids[edu_index] = labels.index(node.label)
    node_sizes = left_sizes + right_sizes

    def sample_boundaries(doc_index: int) -> Ints:
        boundaries = edu_boundaries[document_offsets[doc_index] : document_offsets[doc_index + 1]]
        if rng.random() < PARAGRAPH_DROPOUT:
            return np.where(boundaries == Boundary.CLAUSE, boundaries, Boundary.UNMARKED)
        return boundaries

    def compute_loss(doc_indices: Ints) -> Tensor:
        edu_indices = concatenate_ranges(document_offsets[doc_indices], document_offsets[doc_indices + 1])
        projected_edus = model.project_edus(edu_embeddings[edu_indices])
        batch = model.encode_edus(projected_edus, [sample_boundaries(doc_index) for doc_index in doc_indices])
        gold_splits = np.flatnonzero(left_sizes[edu_indices])
        split_edus = edu_indices[gold_splits]
        gold_starts = gold_splits - left_sizes[split_edus]
        gold_ends = gold_splits + right_sizes[split_edus]
        gold_nodes = np.stack([gold_starts, gold_splits, gold_ends], 1)

        training_nodes = np.concatenate([gold_nodes, model.decode(batch)]) if config.dynamic_oracle else gold_nodes
        spans = np.unique(training_nodes[:, [0, 2]], axis=0)
        span_indices, candidate_splits, scores = model.score_splits(batch, spans[:, 0], spans[:, 1])
        targets = argmax_by_group(span_indices, node_sizes[edu_indices[candidate_splits]])
        log_normalizers = compute_grouped_logsumexp(scores, torch.from_numpy(span_indices))
        split_loss = (log_normalizers - scores[targets]).mean()

        label_logits = model.label_classifier(model.embed_nodes(batch, gold_nodes))
        label_targets = torch.from_numpy(label_ids[split_edus])
        label_loss = nn.functional.cross_entropy(label_logits, label_targets, label_smoothing=LABEL_SMOOTHING)
        return split_loss + label_loss

    edu_counts = np.diff(document_offsets)
    training_docs = np.flatnonzero(edu_counts > 1)
    batches = [
        training_docs[batch]
        for _ in range(config.epochs)
        for batch in batch_by_length(edu_counts[training_docs], BATCH_EDUS, rng)
    ]
    train_model(model, batches, compute_loss, config.learning_rate, "Training the parser")
    return model
