"""Training the ranker on the marginal likelihood of each mention's gold antecedents."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints
from cdecr.config import EntityClusteringParams, RankerConfig
from cdecr.errors import InputError
from cdecr.models.entities.decoding import evaluate_clustering
from cdecr.models.entities.features.token_encoding import NEIGHBOR_COUNT
from cdecr.models.entities.ranker.dataset import DocumentExample
from cdecr.models.entities.ranker.model import AntecedentScorer, MentionRanker, predict_antecedent_scores
from cdecr.nn.layers import compute_grouped_logsumexp
from cdecr.nn.training_loop import set_seed, train_model

PAIR_LOSS_WEIGHT = 0.1  # of the pairs' binary cross-entropy, relative to the ranking loss
LOSS_NORMALIZER = 200  # divides a document's loss; about the mention count of a document

_DEV_CLUSTERING_PARAMS = EntityClusteringParams(method="cluster-ranking", threshold=0, singletons=True)


def train_ranker(
    train_examples: Sequence[DocumentExample],
    train_labels: Ints,
    dev_examples: Sequence[DocumentExample],
    dev_labels: Ints,
    config: RankerConfig,
    dtype: torch.dtype,
) -> MentionRanker:
    """Train each member of an ensemble with one document per step, and keep its weights of the best epoch on dev.

    Args:
        train_labels: The gold cluster id of each mention of the collection. Only those of `train_examples` are read.
        dev_labels: The same for `dev_examples`, with `ABSENT` for all other mentions.
        dtype: `torch.bfloat16` enables autocast.
    """
    if not train_examples:
        raise InputError("The training split has no document with at least two entity mentions. Add one.")
    rng = set_seed(config.seed)
    input_size = train_examples[0].token_embeddings.shape[1]
    attention_size = train_examples[0].attention.shape[1] // NEIGHBOR_COUNT
    model = MentionRanker(input_size, attention_size, config.model_dump())
    for member_index, member in enumerate(model.members):
        assert isinstance(member, AntecedentScorer)
        member.fit(list(train_examples))
        evaluate_on_dev = partial(_evaluate_member, member, dev_examples, dev_labels)
        schedule = _EarlyStoppingSchedule(member, train_examples, evaluate_on_dev, config, rng)
        compute_loss = partial(_compute_document_loss, member, train_labels, dtype)
        description = f"Training ranker {member_index + 1} of {config.ensemble_size}"
        train_model(member, schedule, compute_loss, config.learning_rate, description)
    return model.eval()


def _evaluate_member(member: AntecedentScorer, examples: Sequence[DocumentExample], gold_labels: Ints) -> float:
    """Return the CoNLL F1 of `member` on `examples`."""
    antecedent_scores = predict_antecedent_scores(member, examples)
    return evaluate_clustering(gold_labels, antecedent_scores, _DEV_CLUSTERING_PARAMS).conll


def _compute_document_loss(
    member: AntecedentScorer, gold_labels: Ints, dtype: torch.dtype, example: DocumentExample
) -> Tensor:
    with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
        scores = member(example)
    cluster_ids = torch.from_numpy(gold_labels[example.mention_indices])
    anaphors = example.pairs["second_mention_index"].long()
    is_coreferent = cluster_ids[example.pairs["first_mention_index"]] == cluster_ids[anaphors]
    pair_loss = nn.functional.binary_cross_entropy_with_logits(scores[:, 1], is_coreferent.float(), reduction="sum")
    ranking_loss = compute_ranking_loss(scores[:, 0], anaphors, is_coreferent, len(cluster_ids))
    return (ranking_loss + PAIR_LOSS_WEIGHT * pair_loss) / LOSS_NORMALIZER


def compute_ranking_loss(scores: Tensor, anaphors: Tensor, is_coreferent: Tensor, mention_count: int) -> Tensor:
    """Return `-Σ log P(gold antecedents)`, summed over `mention_count` mentions.

    `scores`, `anaphors` and `is_coreferent` are [pair]. The null antecedent scores 0, and is the gold antecedent of
    a mention that has no coreferent candidate.
    """
    is_new_entity = torch.bincount(anaphors[is_coreferent], minlength=mention_count) == 0
    gold_null_scores = torch.where(is_new_entity, 0, -torch.inf)
    log_totals = compute_grouped_logsumexp(scores, anaphors, torch.zeros(mention_count))
    log_gold_totals = compute_grouped_logsumexp(scores[is_coreferent], anaphors[is_coreferent], gold_null_scores)
    return (log_totals - log_gold_totals).sum()


class _EarlyStoppingSchedule(list[DocumentExample]):
    """The shuffled examples of all epochs.

    Iteration calls `evaluate_on_dev` after each epoch, stops after `config.early_stopping_epochs` epochs below the
    best score, and finally restores the best weights of `model`.
    """

    def __init__(
        self,
        model: nn.Module,
        examples: Sequence[DocumentExample],
        evaluate_on_dev: Callable[[], float],
        config: RankerConfig,
        rng: np.random.Generator,
    ) -> None:
        permutations = [rng.permutation(len(examples)).tolist() for _ in range(config.epochs)]
        super().__init__(examples[index] for permutation in permutations for index in permutation)
        self.model = model
        self.evaluate_on_dev = evaluate_on_dev
        self.epoch_size = len(examples)
        self.early_stopping_epochs = config.early_stopping_epochs

    def __iter__(self) -> Iterator[DocumentExample]:
        dev_scores: list[float] = []
        for start in range(0, len(self), self.epoch_size):
            self.model.train()
            yield from self[start : start + self.epoch_size]
            self.model.eval()
            dev_scores.append(self.evaluate_on_dev())
            best_score = max(dev_scores)
            if dev_scores[-1] == best_score:
                best_weights = deepcopy(self.model.state_dict())
            elif max(dev_scores[-self.early_stopping_epochs :]) < best_score:
                break
        self.model.load_state_dict(best_weights)
