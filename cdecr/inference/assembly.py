"""Building a result from scores, corrections and the previous result. No model is involved."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data import schemas
from cdecr.data.embedding_table import to_frame
from cdecr.data.offset_mapping import normalize_offsets
from cdecr.data.text_normalization import NormalizedText
from cdecr.inference.clustering import cluster_all_mentions, find_touched_mentions, recluster_mentions
from cdecr.inference.deduplication import expand_to_duplicates
from cdecr.inference.incremental.merging import find_inserted_mentions, insert_mentions
from cdecr.inference.scored_collection import ScoredCollection, Scores, Tables
from cdecr.io.corrections import read_corrections
from cdecr.models.entities.linking.clustering import cluster_entities
from cdecr.models.subtopics import DocumentTfidf
from cdecr.results.corrections.anchoring import AnchoredCorrections, anchor_corrections
from cdecr.results.corrections.application import apply_corrections
from cdecr.results.entity_tables import add_entities
from cdecr.results.event_tables import build_result
from cdecr.results.linked_entities import add_linked_entities
from cdecr.results.result import Result
from cdecr.results.stable_ids import carry_over_ids
from cdecr.results.story_clustering import find_stories
from cdecr.results.to_articles import build_input_annotations


def assemble_result(
    scored: ScoredCollection,
    corrections: pd.DataFrame,
    threshold: float | None = None,
    previous: Result | None = None,
    *,
    extends_previous: bool = False,
) -> Result:
    """Cluster the mentions of `scored` under `corrections`, and return all tables with the ids of `previous`.

    Args:
        threshold: Replaces that of the table `clustering_params`.
        extends_previous: Whether `scored` has the scores of `previous`, and possibly further documents after them.
            At an unchanged threshold, only the events that those documents or a correction touch are then rebuilt.
    """
    if threshold is not None and threshold != scored.scores.clustering_params.threshold:
        scored = replace(scored, scores=_replace_threshold(scored.scores, threshold))
        extends_previous = False
    tables = scored.build_source_tables()
    anchored = _anchor_corrections(corrections, scored, tables)
    if len(anchored.missing_spans):
        normalized_texts = [NormalizedText.from_article(article) for article in scored.canonical_articles]
        [spans] = normalize_offsets([anchored.missing_spans], normalized_texts)
        scored = replace(scored, scores=insert_mentions(scored.scores, spans))
        tables = scored.build_source_tables()
        anchored = _anchor_corrections(corrections, scored, tables)

    if previous is not None and extends_previous:
        clusters, known_events = _update_clusters(scored, tables, anchored, previous)
    else:
        clusters = cluster_all_mentions(scored.scores, anchored.constraints)
        known_events = None
    obsolete_indices = np.setdiff1d(find_inserted_mentions(scored.scores), anchored.constraints.mention_indices)
    clusters = clusters.drop(obsolete_indices, errors="ignore")  # their corrections were deleted
    result = _build_tables(scored, tables, clusters, known_events)
    return carry_over_ids(apply_corrections(result, anchored), previous)


def _replace_threshold(scores: Scores, threshold: float) -> Scores:
    params = scores.tables["clustering_params"].assign(threshold=threshold)
    return replace(scores, tables=scores.tables | {"clustering_params": params})


def _anchor_corrections(corrections: pd.DataFrame, scored: ScoredCollection, tables: Tables) -> AnchoredCorrections:
    texts = {article.id: article.text for article in scored.articles}
    return anchor_corrections(corrections, texts, scored.canonical_ids, tables)


def _update_clusters(
    scored: ScoredCollection, tables: Tables, anchored: AnchoredCorrections, previous: Result
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the clusters, and the rows of `previous.events` that stay as they are, indexed by their cluster ids."""
    mentions = tables["mentions"]
    key_columns = ["doc_id", "mention_id"]
    previous_mentions = previous.event_mentions[[*key_columns, "cluster_id", "confidence"]]
    previous_clusters = mentions[key_columns].reset_index().merge(previous_mentions).set_index("index")
    previous_clusters["cluster_id"] = pd.Index(previous.events.cluster_id).get_indexer(previous_clusters.cluster_id)

    # A deleted correction is undone by reclustering its mentions.
    previously_anchored = _anchor_corrections(read_corrections(previous.applied_corrections), scored, tables)
    changed_indices = [
        np.flatnonzero(mentions.doc_index >= len(previous.steps["documents"])),
        anchored.constraints.mention_indices,
        previously_anchored.constraints.mention_indices,
    ]
    is_touched = find_touched_mentions(scored.scores, previous_clusters, np.concatenate(changed_indices))
    clusters = recluster_mentions(scored.scores, anchored.constraints, previous_clusters, is_touched)
    untouched_ids = previous_clusters.cluster_id[~is_touched[previous_clusters.index]].unique()
    return clusters, previous.events.reset_index(drop=True).loc[untouched_ids]


def _build_tables(
    scored: ScoredCollection, tables: Tables, clusters: pd.DataFrame, known_events: pd.DataFrame | None
) -> Result:
    """Return the result for `clusters`, with ids by rank. `build_result` describes `known_events`."""
    articles = scored.articles
    mentions = expand_to_duplicates(clusters.join(tables["mentions"]), articles, scored.canonical_ids, "event")
    steps = tables | {
        "mention_embeddings": to_frame(scored.scores.mention_embeddings),
        "input_annotations": build_input_annotations(articles),
        "ignored_mentions": _list_ignored_mentions(scored, mentions),
    }
    story_indices = _assign_story_indices(scored, clusters)
    result = build_result(scored.article_table, story_indices, mentions, steps, known_events)
    if len(scored.entity_chains):
        result = add_entities(result, scored.entity_chains, articles)
    if tables["entity_mentions"].empty:
        return result
    return add_linked_entities(result, *_link_entities(scored, tables, mentions))


def _list_ignored_mentions(scored: ScoredCollection, mentions: pd.DataFrame) -> pd.DataFrame:
    """Return the input mentions that `mentions` lacks, which are needed again once their correction is deleted."""
    input_mentions = schemas.IGNORED_MENTIONS.build_frame(
        (article.id, mention.id, mention.start, mention.end)
        for article in scored.articles
        for mention in article.get_mentions("event")
    )
    matches = input_mentions.merge(mentions[["doc_id", "mention_id", "cluster_id"]], how="left")
    return input_mentions[matches.cluster_id.isna()]


def _assign_story_indices(scored: ScoredCollection, clusters: pd.DataFrame) -> Ints:
    """Return the story index of each article. A blank or excluded article gets a new story."""
    collection = scored.scores.collection
    stories: Ints = np.arange(len(collection.documents))
    if len(clusters):
        document_tfidf = scored.scores.document_tfidf or DocumentTfidf.from_collection(collection)
        stories = find_stories(collection, document_tfidf, clusters.join(collection.mentions))
    story_by_doc_id = dict(zip(collection.documents.doc_id, stories.tolist(), strict=True))
    new_story_indices = itertools.count(len(story_by_doc_id))
    canonical_ids = scored.canonical_ids
    story_indices = [
        story_by_doc_id[canonical_ids[article.id]] if article.id in canonical_ids else next(new_story_indices)
        for article in scored.articles
    ]
    return np.array(story_indices, int)


def _link_entities(
    scored: ScoredCollection, tables: Tables, event_mentions: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the entity mentions and the event arguments of all articles, as `add_linked_entities` takes them."""
    cluster_ids = cluster_entities(scored.scores.tables["entity_mentions"], tables["entity_scores"])
    sentence_bounds = tables["sentences"][["start", "end"]].add_prefix("sentence_")
    mentions = tables["entity_mentions"].assign(cluster_id=cluster_ids).join(sentence_bounds, on="sentence_index")
    mentions = expand_to_duplicates(mentions, scored.articles, scored.canonical_ids, "entity")
    entity_ids = mentions[["doc_id", "mention_id", "mention_index"]].rename(
        columns={"mention_id": "entity_mention_id", "mention_index": "entity_mention_index"}
    )
    arguments = tables["event_arguments"].merge(event_mentions[["doc_id", "mention_id", "mention_index"]])
    return mentions, arguments.merge(entity_ids)
