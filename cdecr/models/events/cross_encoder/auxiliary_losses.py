"""The cross-encoder's auxiliary tasks, for a corpus that has their labels. Prediction needs none of these labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints
from cdecr.config import CrossEncoderConfig
from cdecr.models.events.cross_encoder.passages import Passages
from cdecr.models.events.cross_encoder.sequences import InputSequence

UNKNOWN_TYPE = -1  # the code of `pd.factorize` for a missing value


class AuxiliaryLabels:
    """The tables `event_types` and `entity_labels` of a collection, aligned with its `passages`."""

    def __init__(self, passages: Passages, event_types: pd.DataFrame, entity_labels: pd.DataFrame) -> None:
        typed_mentions = passages.tokens.collection.mentions.merge(event_types, "left", ["doc_id", "mention_id"])
        self.type_ids: Ints = pd.factorize(typed_mentions.type)[0]
        self.passages = passages
        self.passage_entities = _group_entities_by_passage(passages, entity_labels)

    def get_entities(self, sequence: InputSequence) -> Ints:
        """Return [entity, 3]: the start and the exclusive end in `sequence` of each entity, and its cluster id."""
        mention_passages = self.passages.mention_passages[sequence.mention_indices]
        mention_shifts = sequence.trigger_spans[:, 0] - self.passages.trigger_spans[sequence.mention_indices, 0]
        passage_starts = dict(zip(mention_passages.tolist(), mention_shifts, strict=True))
        return np.concatenate(
            [self.passage_entities[passage] + [start, start, 0] for passage, start in passage_starts.items()]
        )


class AuxiliaryLoss(nn.Module):
    """Event type classification, and entity coreference by the cosine of two entities of one sequence."""

    def __init__(self, labels: AuxiliaryLabels, hidden_size: int, config: CrossEncoderConfig) -> None:
        super().__init__()
        self.labels = labels
        self.config = config
        type_count = labels.type_ids.max(initial=0) + 1
        self.type_classifier = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(hidden_size, type_count))

    def forward(self, sequences: Sequence[InputSequence], triggers: Tensor, entities: Sequence[Tensor]) -> Tensor:
        """Return the weighted sum of both losses.

        Args:
            triggers: [mention, hidden_size]: the standardized embeddings of the mentions of all `sequences`.
            entities: For each sequence, the standardized embeddings of its entities, [entity, hidden_size].
        """
        mention_indices = np.concatenate([sequence.mention_indices for sequence in sequences])
        type_ids = torch.tensor(self.labels.type_ids[mention_indices], device=triggers.device)
        type_losses = nn.functional.cross_entropy(
            self.type_classifier(triggers), type_ids, ignore_index=UNKNOWN_TYPE, reduction="none"
        )

        cosines = []
        targets = []
        for sequence, embeddings in zip(sequences, entities, strict=True):
            unit_embeddings = nn.functional.normalize(embeddings, dim=1)
            cluster_ids = self.labels.get_entities(sequence)[:, 2]
            first, second = np.triu_indices(len(cluster_ids), 1)
            cosines.append((unit_embeddings @ unit_embeddings.T)[torch.from_numpy(first), torch.from_numpy(second)])
            targets.append(triggers.new_tensor(cluster_ids[first] == cluster_ids[second]))
        logits = 10 * (torch.cat(cosines) - 0.5)
        entity_loss_sum = nn.functional.binary_cross_entropy_with_logits(logits, torch.cat(targets), reduction="sum")

        type_loss = self.config.event_type_loss_weight * type_losses.mean()
        entity_loss = self.config.entity_loss_weight * entity_loss_sum / max(len(logits), 1)
        return type_loss + entity_loss


def _group_entities_by_passage(passages: Passages, entity_labels: pd.DataFrame) -> list[Ints]:
    """Return for each passage the entities that it contains wholly, as rows of start, exclusive end and cluster id."""
    collection = passages.tokens.collection
    entities = entity_labels.assign(doc_index=pd.Index(collection.documents.doc_id).get_indexer(entity_labels.doc_id))
    sentence_starts = collection.get_global_offsets(collection.sentences)
    sentence_indices = np.searchsorted(sentence_starts, collection.get_global_offsets(entities), "right") - 1
    start_tokens, end_tokens = passages.tokens.find_token_spans(entities.assign(sentence_index=sentence_indices))
    rows = np.c_[start_tokens, end_tokens, pd.factorize(entities.cluster_id)[0]]
    rows = rows[np.argsort(start_tokens, kind="stable")]

    passage_entities = []
    for token_indices in passages.token_indices:
        start_row, end_row = np.searchsorted(rows[:, 0], [token_indices[0], token_indices[-1] + 1])
        candidates = rows[start_row:end_row]
        spans = np.searchsorted(token_indices, candidates[:, :2])
        is_contained = spans[:, 1] - spans[:, 0] == candidates[:, 1] - candidates[:, 0]
        passage_entities.append(np.c_[spans, candidates[:, 2]][is_contained])
    return passage_entities
