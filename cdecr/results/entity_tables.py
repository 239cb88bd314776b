"""The entity table of a result, built from clustered entity mentions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cdecr.data import schemas
from cdecr.data.article import Article
from cdecr.models.entities.features.surface_form import MentionForm, SurfaceForm, get_pronoun_form
from cdecr.results.event_tables import assign_ranked_ids, sort_by_ranked_id
from cdecr.results.result import Result


def add_entities(result: Result, entity_mentions: pd.DataFrame, articles: Sequence[Article]) -> Result:
    """Return `result` with a table `entities`, and with `entity_mentions` among its `mentions`.

    Args:
        entity_mentions: The columns of `CLUSTERS`, `sentence_start` and `sentence_end`.
        articles: The input, which determines the order of the mentions.
    """
    cluster_indices, _ = pd.factorize(entity_mentions.cluster_id)
    entity_mentions = entity_mentions.assign(
        kind="entity",
        cluster_id=assign_ranked_ids("n", cluster_indices, np.bincount(cluster_indices)),
        sentence_start=np.minimum(entity_mentions.sentence_start, entity_mentions.start),
        sentence_end=np.maximum(entity_mentions.sentence_end, entity_mentions.end),
    )
    mentions = pd.concat([result.mentions, schemas.RESULT_MENTIONS.conform_frame(entity_mentions)], ignore_index=True)
    return replace(
        result, mentions=_sort_by_input_order(mentions, articles), entities=_build_entity_table(entity_mentions)
    )


def _sort_by_input_order(mentions: pd.DataFrame, articles: Sequence[Article]) -> pd.DataFrame:
    """Detected mentions, which `articles` do not have, keep their relative order."""
    article_indices = {article.id: index for index, article in enumerate(articles)}
    indices_in_article = {
        (article.id, mention.id): index for article in articles for index, mention in enumerate(article.mentions or ())
    }
    mention_keys = zip(mentions.doc_id, mentions.mention_id, strict=True)
    order = np.lexsort(([indices_in_article.get(key, 0) for key in mention_keys], mentions.doc_id.map(article_indices)))
    return mentions.iloc[order].reset_index(drop=True)


def _build_entity_table(mentions: pd.DataFrame) -> pd.DataFrame:
    """The label of an entity is its first proper name, else its first other noun phrase, else its first pronoun."""
    label_ranks = [_rank_label(text) for text in mentions.text]
    groups = mentions.iloc[np.argsort(label_ranks, kind="stable")].groupby("cluster_id")
    entities = groups.agg(doc_id=("doc_id", "first"), label=("text", "first"), mentions=("text", "size"))
    return schemas.ENTITIES.conform_frame(sort_by_ranked_id(entities).reset_index())


def _rank_label(text: str) -> int:
    """Return 0 for a proper name, 1 for another noun phrase and 2 for a pronoun."""
    if get_pronoun_form(text):
        return 2
    return 0 if SurfaceForm.from_text(text).form == MentionForm.CAPITALIZED else 1
