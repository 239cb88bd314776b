"""Retrieve the candidate mention pairs of each group, and compute their features."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from joblib import Parallel, delayed

from cdecr.algorithms.arrays import Ints
from cdecr.config import CandidatesConfig
from cdecr.data import schemas
from cdecr.data.groups import Group, iterate_groups
from cdecr.data.labels import UNLABELED
from cdecr.models.events.candidates.pair_features import extract_pair_features
from cdecr.models.events.candidates.representations import EmbeddingScaler, MentionRepresentations
from cdecr.models.subtopics import DocumentTfidf
from stages.common.context import StageContext
from stages.common.event_inputs import read_gold_clusters


@dataclass(frozen=True)
class _GroupInputs:
    """A group with its rows of the tables of its split."""

    group: Group
    subtopics: pd.DataFrame
    sentence_embeddings: pd.DataFrame
    trigger_embeddings: pd.DataFrame
    mention_embeddings: pd.DataFrame


def main(context: StageContext) -> None:
    scaler = EmbeddingScaler.from_embeddings(
        context.read_table(schemas.TRIGGER_EMBEDDINGS, "train"),
        context.read_table(schemas.SENTENCE_EMBEDDINGS, "train"),
    )
    scaler.save(context.get_weights_path("embedding_scaler"))
    config = context.params.candidates
    for split in context.all_splits:
        group_ids = context.read_table(schemas.GROUPS, split).group.to_numpy()
        job_count = -1 if split == "train" and group_ids.any() else 1
        groups = _iterate_group_inputs(context, split, group_ids)
        tables = Parallel(job_count)(delayed(_extract_group_features)(inputs, scaler, config) for inputs in groups)
        # A table without pairs has no feature columns.
        features = pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
        if split == "train":
            features = _drop_unknown_pairs(context, features)
        context.write_table(schemas.PAIR_FEATURES, split, features)


def _iterate_group_inputs(context: StageContext, split: str, group_ids: Ints) -> Iterator[_GroupInputs]:
    subtopics = context.read_table(schemas.SUBTOPICS, split)
    sentence_embeddings = context.read_table(schemas.SENTENCE_EMBEDDINGS, split)
    trigger_embeddings = context.read_table(schemas.TRIGGER_EMBEDDINGS, split)
    mention_embeddings = context.read_table(schemas.MENTION_EMBEDDINGS, split)
    for group in iterate_groups(context.read_collection(split), group_ids):
        if len(group.mention_rows):
            yield _GroupInputs(
                group,
                _select_rows(subtopics, group.doc_rows).assign(doc_index=range(len(group.doc_rows))),
                _select_rows(sentence_embeddings, group.sentence_rows),
                _select_rows(trigger_embeddings, group.mention_rows),
                _select_rows(mention_embeddings, group.mention_rows),
            )


def _select_rows(table: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    """Return `rows` of `table`. An empty table, as of a disabled mention encoder, stays empty."""
    return table if table.empty else table.iloc[rows].reset_index(drop=True)


def _extract_group_features(inputs: _GroupInputs, scaler: EmbeddingScaler, config: CandidatesConfig) -> pd.DataFrame:
    """Return the pair features of one group, with the mention indices of the whole split."""
    collection = inputs.group.collection
    representations = MentionRepresentations.from_collection(
        collection,
        DocumentTfidf.from_collection(collection),
        inputs.subtopics,
        inputs.trigger_embeddings,
        inputs.sentence_embeddings,
        scaler,
    )
    features = extract_pair_features(collection, representations, inputs.mention_embeddings, config)
    return features.assign(**{name: inputs.group.mention_rows[features[name]] for name in schemas.PAIR_COLUMNS})


def _drop_unknown_pairs(context: StageContext, pairs: pd.DataFrame) -> pd.DataFrame:
    """Drop the training `pairs` of two unlabeled mentions of one document, which may corefer or not."""
    mention_indices = pairs[schemas.PAIR_COLUMNS].to_numpy()
    doc_indices = context.read_table(schemas.MENTIONS, "train").doc_index.to_numpy()[mention_indices]
    is_labeled = read_gold_clusters(context, "train")[mention_indices] != UNLABELED
    return pairs[is_labeled.any(axis=1) | (doc_indices[:, 0] != doc_indices[:, 1])]
