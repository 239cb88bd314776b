"""Train a mention ranker for each fold, and score the antecedents of its dev and test."""

import pandas as pd
import torch

from cdecr.config import RankerConfig
from cdecr.data import schemas
from cdecr.errors import ConfigError
from cdecr.models.entities.ranker.dataset import DocumentExample, build_examples
from cdecr.models.entities.ranker.model import MentionRanker, predict_antecedent_scores
from cdecr.models.entities.ranker.training import train_ranker
from cdecr.nn.device import select_dtype
from stages.common.context import ENTITY_SPLIT, SCORED_SPLITS, StageContext
from stages.common.folds import Fold, read_folds

Examples = dict[int, DocumentExample]  # by document index


def main(context: StageContext) -> None:
    examples = read_examples(context, context.params.ranker.trees)
    scores = []
    for fold in read_folds(context):
        ranker = train_fold(context, fold, examples, context.params.ranker)
        ranker.save(context.get_weights_path(f"rankers/{fold.index}"))
        scores.append(score_fold(fold, examples, ranker).assign(fold=fold.index))
    context.write_table(schemas.ANTECEDENT_SCORES, ENTITY_SPLIT, pd.concat(scores))


def read_examples(context: StageContext, trees: str) -> Examples:
    """Return the ranker's input, with the LCA features of `trees`: `predicted`, `gold` or `none`."""
    pairs = context.read_table(schemas.ANTECEDENT_CANDIDATES, ENTITY_SPLIT)
    if trees != "none":
        schema = schemas.GOLD_LCA_FEATURES if trees == "gold" else schemas.LCA_FEATURES
        lca_features = context.read_table(schema, ENTITY_SPLIT)
        if len(lca_features) < len(pairs):
            raise ConfigError(f"{context.name} has no {trees} trees. Add them, or change ranker.trees.")
        pairs = pairs.join(lca_features[schemas.LCA_DISTANCE_COLUMNS])
    mention_features = context.read_table(schemas.MENTION_FEATURES, ENTITY_SPLIT)
    return build_examples(
        context.read_input_collection(ENTITY_SPLIT),
        context.read_table(schemas.TOKEN_EMBEDDINGS, ENTITY_SPLIT),
        context.read_table(schemas.MENTION_ATTENTION, ENTITY_SPLIT),
        mention_features.join(context.read_table(schemas.MENTION_TYPES, ENTITY_SPLIT)),
        pairs,
    )


def train_fold(context: StageContext, fold: Fold, examples: Examples, config: RankerConfig) -> MentionRanker:
    """Train a ranker with `config` on the `examples` of the train split of `fold`, with early stopping on its dev."""
    return train_ranker(
        _select_examples(examples, fold.get_doc_indices("train")),
        fold.read_gold_clusters("train"),
        _select_examples(examples, fold.get_doc_indices("dev")),
        fold.read_gold_clusters("dev"),
        config,
        select_dtype(context.params.encoder, torch.device("cpu")),
    )


def score_fold(fold: Fold, examples: Examples, ranker: MentionRanker) -> pd.DataFrame:
    """Return the antecedent scores of `ranker` for the `examples` of the dev and test splits of `fold`."""
    return predict_antecedent_scores(ranker, _select_examples(examples, sorted(fold.get_doc_indices(*SCORED_SPLITS))))


def _select_examples(examples: Examples, doc_indices: list[int]) -> list[DocumentExample]:
    return [examples[doc_index] for doc_index in doc_indices if doc_index in examples]
