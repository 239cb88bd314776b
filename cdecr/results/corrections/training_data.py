"""A training corpus of the events that the user has corrected."""

import logging
from collections.abc import Mapping, Sequence

import pandas as pd

from cdecr.data import schemas
from cdecr.data.article import Article
from cdecr.data.document import SPLITS
from cdecr.errors import InputError
from cdecr.io.corrections import read_corrections
from cdecr.results.corrections.anchoring import anchor_corrections
from cdecr.results.result import Result

logger = logging.getLogger(__name__)

_SPLIT_CYCLE = ("train", "dev", "test", *["train"] * 7)


def build_training_splits(
    result: Result, articles: Sequence[Article], canonical_ids: Mapping[str, str]
) -> dict[str, list[Article]]:
    """Return the canonical `articles` that mention a corrected event, with only those mentions, by split.

    The other events are unreviewed predictions, from which a model would learn its own errors. A story stays in one
    split, unless there are fewer stories than splits.

    Args:
        articles: The result of `convert_to_articles` for `result`.
        canonical_ids: The result of `find_canonical_ids` for `articles`.

    Raises:
        InputError: If fewer articles remain than there are splits.
    """
    event_ids = _find_corrected_events(result, canonical_ids)
    corrected_articles = []
    for article in articles:
        mentions = [mention for mention in article.get_mentions("event") if mention.cluster in event_ids]
        if mentions and canonical_ids[article.id] == article.id:
            columns = article.columns | {"exhaustive": False}
            corrected_articles.append(article.model_copy(update={"mentions": mentions, "columns": columns}))
    if len(corrected_articles) < len(SPLITS):
        raise InputError(
            f"{len(corrected_articles)} article(s) mention a corrected event; expected at least {len(SPLITS)}, for "
            "train, dev and test. Add a note to each event that you have checked, or pass --to jsonl for all events."
        )

    doc_ids = pd.Series([article.id for article in corrected_articles])
    group_ids = doc_ids.map(result.documents.set_index("doc_id").story_id)
    if group_ids.nunique() < len(SPLITS):
        logger.warning("The corrected events are in too few stories, so dev and test share events with train.")
        group_ids = doc_ids
    group_ranks = {group_id: rank for rank, group_id in enumerate(group_ids.value_counts().index)}
    splits: dict[str, list[Article]] = {split: [] for split in SPLITS}
    for article, group_id in zip(corrected_articles, group_ids, strict=True):
        splits[_SPLIT_CYCLE[group_ranks[group_id] % len(_SPLIT_CYCLE)]].append(article)
    return splits


def _find_corrected_events(result: Result, canonical_ids: Mapping[str, str]) -> set[str]:
    """Return the ids of the events that have an anchor of an applied correction other than `ignore`."""
    table = result.applied_corrections
    corrections = read_corrections(table[(table.status == "applied") & (table.action != "ignore")])
    documents = result.documents
    mentions = result.event_mentions
    tables = {
        "documents": documents,
        "mentions": mentions.assign(doc_index=pd.Index(documents.doc_id).get_indexer(pd.Index(mentions.doc_id))),
        "sentences": schemas.SENTENCES.build_frame(),
        "unannotated_documents": schemas.UNANNOTATED_DOCUMENTS.build_frame(),
    }
    texts = dict(zip(documents.doc_id, documents.text, strict=True))
    anchored = anchor_corrections(corrections, texts, canonical_ids, tables)
    return set(mentions.cluster_id.iloc[anchored.constraints.mention_indices])
