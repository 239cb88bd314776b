"""The candidate antecedents of each mention. Their count is bounded, so time and memory are linear."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from cdecr.algorithms.arrays import Ints, concatenate_ranges
from cdecr.config import AntecedentsConfig
from cdecr.data.collection import Collection
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.models.entities.features.mention_features import (
    MENTION_FEATURE_DTYPES,
    DocumentMentions,
    iterate_document_mentions,
)
from cdecr.models.entities.features.pair_features import PAIR_FEATURE_DTYPES, compute_pair_features
from cdecr.models.entities.features.surface_form import MentionForm
from cdecr.runtime.progress import track_progress

ANAPHOR_BATCH_SIZE = 256  # rows of the similarity matrix that are computed at a time
DISTANCE_PENALTY = 0.0005  # subtracted from a similarity for each mention of distance
NON_PRONOUN_BONUS = 0.25  # added to the similarity of a pronoun and an antecedent that is not a pronoun

_PAIR_DTYPES = dict.fromkeys(PAIR_COLUMNS, np.int32)


def select_antecedent_candidates(
    collection: Collection, token_embeddings: pd.DataFrame, speakers: Ints, config: AntecedentsConfig
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Select the candidate antecedents of each mention of `collection`, and compute all their features.

    Args:
        token_embeddings: The table from `encode_tokens`.
        speakers: The speaker of each sentence, or -1 where it is unknown.

    Returns:
        The tables `mention_features` and `antecedent_candidates`. The latter is sorted by anaphor.
    """
    mention_tables = [_make_empty_frame(MENTION_FEATURE_DTYPES)]
    pair_tables = [_make_empty_frame(_PAIR_DTYPES | PAIR_FEATURE_DTYPES)]
    documents = iterate_document_mentions(collection, token_embeddings, speakers)
    document_count = collection.mentions.doc_index.nunique()
    for mentions in track_progress(documents, "Selecting antecedent candidates", document_count):
        mention_tables.append(mentions.table[list(MENTION_FEATURE_DTYPES)].astype(np.int32))
        antecedents, anaphors = select_candidate_pairs(mentions, config)
        pairs = pd.DataFrame(np.c_[antecedents, anaphors] + mentions.mention_offset, columns=PAIR_COLUMNS)
        pair_tables.append(pairs.astype(np.int32).join(compute_pair_features(mentions, antecedents, anaphors)))
    return pd.concat(mention_tables, ignore_index=True), pd.concat(pair_tables, ignore_index=True)


def _make_empty_frame(dtypes: Mapping[str, DTypeLike]) -> pd.DataFrame:
    return pd.DataFrame({name: np.empty(0, dtype) for name, dtype in dtypes.items()})


def select_candidate_pairs(mentions: DocumentMentions, config: AntecedentsConfig) -> tuple[Ints, Ints]:
    """Return the antecedent and the anaphor of each candidate pair, as indices into `mentions`, sorted by anaphor.

    An anaphor's candidates are the `config.nearest_count` preceding mentions, the `config.similar_count` most similar
    mentions before those, and the last mentions with the same surface form and the same head, at any distance.
    """
    mention_count = len(mentions.table)
    indices = np.arange(mention_count)
    nearest_starts = (indices - config.nearest_count).clip(0)
    nearest_anaphors = np.repeat(indices, indices - nearest_starts)
    pair_groups: list[tuple[Ints, Ints]] = [(concatenate_ranges(nearest_starts, indices), nearest_anaphors)]
    for column in ("surface_form_id", "head_word_id"):
        previous_indices = mentions.table.groupby(column).index_in_document.shift(fill_value=-1).to_numpy()
        has_previous = previous_indices >= 0
        pair_groups.append((previous_indices[has_previous], indices[has_previous]))
    pair_groups.extend(_iterate_similar_pairs(mentions, config))

    pair_keys = [anaphors * mention_count + antecedents for antecedents, anaphors in pair_groups]
    unique_keys = np.unique(np.concatenate(pair_keys))
    return unique_keys % mention_count, unique_keys // mention_count


def _iterate_similar_pairs(mentions: DocumentMentions, config: AntecedentsConfig) -> Iterator[tuple[Ints, Ints]]:
    """Yield the most similar antecedents beyond the nearest ones, with their anaphors, for each batch of anaphors."""
    indices = np.arange(len(mentions.table))
    embeddings = np.c_[mentions.mean_embeddings, mentions.head_embeddings]
    forms = mentions.table.form.to_numpy()
    is_pronoun = (forms >= MentionForm.ME) & (forms <= MentionForm.THAT)
    for start in range(config.nearest_count + 1, len(indices), ANAPHOR_BATCH_SIZE):
        end = start + ANAPHOR_BATCH_SIZE
        anaphors = indices[start:end]
        antecedents = indices[max(start - config.max_mention_distance, 0) : end]
        distances = anaphors[:, None] - antecedents  # [anaphor, antecedent]
        is_in_range = (distances > config.nearest_count) & (distances <= config.max_mention_distance)
        bonuses = NON_PRONOUN_BONUS * (is_pronoun[anaphors, None] & ~is_pronoun[antecedents])
        scores = embeddings[anaphors] @ embeddings[antecedents].T + bonuses - DISTANCE_PENALTY * distances
        top_columns = np.argsort(np.where(is_in_range, -scores, np.inf), 1, kind="stable")[:, : config.similar_count]
        rows, ranks = np.nonzero(np.take_along_axis(is_in_range, top_columns, 1))
        yield antecedents[top_columns[rows, ranks]], anaphors[rows]
