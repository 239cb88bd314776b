"""Two rules that revise whole clusters of detected mentions, by evidence that no single pair has."""

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Bools, Ints
from cdecr.algorithms.link_constraints import LinkConstraints
from cdecr.data.collection import Collection
from cdecr.models.events.dates.dating import infer_mention_dates

MIN_YEAR_GAP = 2  # one event can be dated to adjacent years
MIN_DATED_DOCUMENTS = 2  # for each part of a split
MIN_DATED_FRACTION = 0.1  # of the cluster's documents, so that a few wrong dates do not split a large event
RECENCY_WEIGHT = 3  # of a part that is dated near the publication: a bare "the election" tends to be the current one
MIN_ANTECEDENT_DOCUMENTS = 3
SHELL_THRESHOLD_FACTOR = 1 / 3

# Nouns that refer to an event without naming its type. The pair scorers link them mostly to each other.
_SHELL_NOUNS = ["incident", "episode", "event", "situation", "crisis", "tragedy", "ordeal", "disaster", "catastrophe"]


def refine_clusters(
    collection: Collection,
    node_ids: Ints,
    is_eligible: Bools,
    edges: pd.DataFrame,
    cluster_ids: Ints,
    threshold: float,
    links: LinkConstraints | None = None,
) -> Ints:
    """Split the clusters that are dated to different years, and merge those of shell nouns into their antecedents.

    Args:
        node_ids: The node of each mention of `collection`.
        is_eligible: Whether each mention is detected and kept. No other mention triggers a rule.
        edges: A result of `MentionGraph.build_edges`.
        cluster_ids: The cluster of each node.
        threshold: The threshold of the linkage.
        links: The constraints that the linkage has applied. They can veto a merge.

    Returns:
        The cluster id of each node. Ids ascend in order of first appearance.
    """
    mentions = collection.mentions[["doc_index", "text"]].assign(node=node_ids)[is_eligible].drop_duplicates("node")
    cluster_ids = _split_by_year(collection, mentions, edges, cluster_ids)
    return pd.factorize(_merge_shell_nouns(mentions, edges, cluster_ids, SHELL_THRESHOLD_FACTOR * threshold, links))[0]


def _split_by_year(collection: Collection, mentions: pd.DataFrame, edges: pd.DataFrame, cluster_ids: Ints) -> Ints:
    """Return `cluster_ids` with each node of a split cluster in the part with whose dated nodes it scores highest."""
    dated = _find_dated_parts(collection, _assign_clusters(mentions, cluster_ids))
    if dated.empty:
        return cluster_ids
    part_ids = np.full(len(cluster_ids), -1)
    part_ids[dated.node] = dated.part
    pairs = _select_directed_edges(edges, part_ids >= 0)
    pairs = pairs[cluster_ids[pairs.node] == cluster_ids[pairs.neighbor]]
    publication_years = pd.to_datetime(collection.documents.date).dt.year
    node_years = mentions.set_index("node").doc_index.map(publication_years)
    year_gaps = pairs.node.map(dated.set_index("node").year) - pairs.neighbor.map(node_years)
    scores = pairs.probability * np.where(year_gaps.abs() < MIN_YEAR_GAP, RECENCY_WEIGHT, 1)
    means = scores.groupby([pairs.neighbor, part_ids[pairs.node]]).mean().rename_axis(["node", "part"])
    best = means.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("node")
    part_ids[best.node] = np.where(part_ids[best.node] >= 0, part_ids[best.node], best.part)

    # The part with most dated mentions keeps the cluster's id, and so the nodes without an edge to a dated one.
    main_parts = dated[["cluster", "part"]].value_counts().reset_index().drop_duplicates("cluster").part
    is_moved = (part_ids >= 0) & ~np.isin(part_ids, main_parts)
    return pd.factorize(np.where(is_moved, len(cluster_ids) + part_ids, cluster_ids))[0]


def _find_dated_parts(collection: Collection, mentions: pd.DataFrame) -> pd.DataFrame:
    """Return the dated `mentions` of the clusters to split, with a `part` for each run of consecutive years."""
    mentions = mentions[mentions.document_count >= 2 * MIN_DATED_DOCUMENTS]
    intervals = infer_mention_dates(collection, mentions.index.to_numpy())
    years = {index: interval.start.year for index, interval in intervals.items() if interval.precision != "period"}
    dated = mentions.join(pd.Series(years, name="year", dtype=int), how="inner").sort_values(["cluster", "year"])
    min_counts = (MIN_DATED_FRACTION * dated.document_count).clip(lower=MIN_DATED_DOCUMENTS)
    dated = dated[dated.groupby(["cluster", "year"]).doc_index.transform("nunique") >= min_counts]
    is_part_start = (dated.cluster.diff() != 0) | (dated.year.diff() >= MIN_YEAR_GAP)
    dated = dated.assign(part=is_part_start.cumsum())
    return dated[dated.groupby("cluster").part.transform("nunique") > 1]


def _merge_shell_nouns(
    mentions: pd.DataFrame, edges: pd.DataFrame, cluster_ids: Ints, min_mean: float, links: LinkConstraints | None
) -> Ints:
    """Return `cluster_ids` with each cluster that is mostly shell nouns merged into one that is in more documents.

    That one has the highest sum of probabilities with it, among those with a mean of at least `min_mean`.
    """
    mentions = _assign_clusters(mentions, cluster_ids)
    clusters = (
        mentions.assign(is_shell=mentions.text.str.lower().isin(_SHELL_NOUNS))
        .groupby("cluster")
        .agg(shell_fraction=("is_shell", "mean"), document_count=("document_count", "first"), node=("node", "first"))
        .reindex(np.arange(len(cluster_ids)), fill_value=0)
    )
    is_shell = clusters.shell_fraction.to_numpy() > 0.5
    document_counts = clusters.document_count.to_numpy()
    pairs = _select_directed_edges(edges, is_shell[cluster_ids])
    pairs = pairs.assign(source=cluster_ids[pairs.node], target=cluster_ids[pairs.neighbor])
    min_counts = np.maximum(document_counts[pairs.source] + 1, MIN_ANTECEDENT_DOCUMENTS)
    pairs = pairs[~is_shell[pairs.target] & (document_counts[pairs.target] >= min_counts)]
    scores = pairs.groupby(["source", "target"]).probability.agg(["sum", "mean"]).reset_index()
    best = scores[scores["mean"] >= min_mean].sort_values("sum", ascending=False, kind="stable")
    merged_ids = np.arange(len(cluster_ids))
    for source, target in best.drop_duplicates("source")[["source", "target"]].to_numpy().tolist():
        if links is None or links.try_merge(int(clusters.node[target]), int(clusters.node[source])):
            merged_ids[source] = target
    return merged_ids[cluster_ids]


def _assign_clusters(mentions: pd.DataFrame, cluster_ids: Ints) -> pd.DataFrame:
    """Return `mentions` with the `cluster` of each `node`, and that cluster's `document_count`."""
    mentions = mentions.assign(cluster=cluster_ids[mentions.node])
    return mentions.assign(document_count=mentions.groupby("cluster").doc_index.transform("nunique"))


def _select_directed_edges(edges: pd.DataFrame, is_selected: Bools) -> pd.DataFrame:
    """Return `node`, `neighbor` and `probability` for each end of `edges` whose node `is_selected`."""
    directions = [
        edges.loc[is_selected[edges[node_column]], [node_column, neighbor_column, "probability"]]
        for node_column, neighbor_column in [("first_node", "second_node"), ("second_node", "first_node")]
    ]
    columns = ["node", "neighbor", "probability"]
    return pd.concat([direction.set_axis(columns, axis=1) for direction in directions], ignore_index=True)
