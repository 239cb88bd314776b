"""Carrying the ids of events, stories and entities over from a previous result. docs/ids.md states the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data import schemas
from cdecr.results.id_history import ALIASES, IdCounters
from cdecr.results.mention_alignment import DocumentAlignment, find_row_indices
from cdecr.results.result import Result


@dataclass(frozen=True)
class _ClusterType:
    """The clusters whose ids start with `prefix`. Tables are named by their attributes of `Result`.

    Attributes:
        kind: The value of the column `kind` in `changes` and `aliases`.
        table_name: The table with a row for each cluster.
        member_table_name: The table of the clusters' mentions or documents.
        id_column: The column of the cluster id in both tables.
        references: The table and the name of each further column that holds such ids.
    """

    kind: str
    prefix: str
    table_name: str
    member_table_name: str
    id_column: str
    references: tuple[tuple[str, str], ...] = ()

    def get_ids(self, result: Result) -> pd.Series:
        """Return the id of each cluster of `result`."""
        return getattr(result, self.table_name)[self.id_column].astype("str")

    def get_member_mask(self, result: Result) -> pd.Series:
        """Return which rows of the member table of `result` belong to such clusters. `mentions` has two kinds."""
        members = getattr(result, self.member_table_name)
        return members.kind == self.kind if self.member_table_name == "mentions" else members[self.id_column].notna()


_CLUSTER_TYPES = (
    _ClusterType("event", "e", "events", "mentions", "cluster_id", (("participants", "cluster_id"),)),
    _ClusterType("story", "s", "stories", "documents", "story_id", (("events", "story_id"),)),
    _ClusterType(
        "entity",
        "x",
        "linked_entities",
        "entity_mentions",
        "entity_id",
        (("mentions", "entity_id"), ("participants", "entity_id"), ("events", "location_id")),
    ),
    _ClusterType("entity", "n", "entities", "mentions", "cluster_id"),
)


@dataclass(frozen=True)
class _ClusterMatching:
    """How the clusters of a result descend from the previous ones. Values are row positions, or -1 for none.

    Attributes:
        successors: For each previous cluster, the current one that has most of its members.
        predecessors: For each current cluster, the previous one whose id it keeps.
        sources: For each current cluster, the previous one that had most of its members.
    """

    successors: Ints
    predecessors: Ints
    sources: Ints


def carry_over_ids(result: Result, previous: Result | None) -> Result:
    """Return `result` with the ids of `previous` in all tables, and with `changes`, `aliases` and `id_counters`.

    A cluster without a counterpart gets a number that `previous` and its predecessors never used. The order of the
    rows does not change. If `previous` is None, the ids stay and are recorded as taken.
    """
    if previous is None:
        return replace(result, id_counters=replace(result.id_counters, highest=find_highest_numbers(result)))

    alignment = DocumentAlignment.from_documents(result.documents, previous.documents)
    inherited_numbers = find_highest_numbers(previous)
    highest_numbers = dict(inherited_numbers)
    change_tables = [schemas.CHANGES.build_frame()]
    alias_tables = [ALIASES.build_frame()]
    for cluster_type in _CLUSTER_TYPES:
        previous_ids = cluster_type.get_ids(previous)
        if previous_ids.empty and cluster_type.get_ids(result).empty:
            continue
        matching = _match_clusters(cluster_type, result, previous, alignment)
        is_new = matching.predecessors < 0
        numbers = inherited_numbers[cluster_type.prefix] + np.cumsum(is_new)
        highest_numbers[cluster_type.prefix] += int(is_new.sum())
        ids = _select_values(previous_ids, matching.predecessors)
        ids[is_new] = cluster_type.prefix + pd.Series(numbers)[is_new].astype("str")

        result = _rename_clusters(cluster_type, result, ids)
        successor_ids = _select_values(ids, matching.successors)
        change_tables.append(_build_changes(cluster_type, result, previous, matching))
        alias_tables.append(_build_aliases(cluster_type.kind, previous_ids, successor_ids, previous.aliases))
    return replace(
        result,
        changes=schemas.CHANGES.conform_frame(pd.concat(change_tables)),
        aliases=ALIASES.conform_frame(pd.concat(alias_tables)),
        id_counters=IdCounters(highest_numbers, inherited_numbers),
    )


def find_highest_numbers(result: Result, minimum_numbers: Mapping[str, int] | None = None) -> dict[str, int]:
    """Return for each id prefix the highest number in the tables and counters of `result`, and in `minimum_numbers`."""
    highest_numbers = {}
    for cluster_type in _CLUSTER_TYPES:
        prefix = cluster_type.prefix
        ids = cluster_type.get_ids(result)
        generated_ids = ids[ids.str.fullmatch(prefix + "[0-9]{1,15}")]  # a user may have chosen others
        numbers = generated_ids.str[len(prefix) :].astype("int64[pyarrow]").to_numpy(np.int64)
        recorded_number = max(result.id_counters.highest.get(prefix, 0), (minimum_numbers or {}).get(prefix, 0))
        highest_numbers[prefix] = int(numbers.max(initial=recorded_number))
    return highest_numbers


def count_renamed_clusters(result: Result, renamed_result: Result) -> int:
    """Return how many clusters of `result` have another id in `renamed_result`, which `carry_over_ids` made of it."""
    return sum(
        int((cluster_type.get_ids(result).array != cluster_type.get_ids(renamed_result).array).sum())
        for cluster_type in _CLUSTER_TYPES
    )


def _select_values(values: pd.Series, indices: Ints) -> pd.Series:
    """Return `values` at the positions `indices`, with a missing value for -1."""
    return pd.Series(values.array.take(indices, allow_fill=True))


def _match_clusters(
    cluster_type: _ClusterType, result: Result, previous: Result, alignment: DocumentAlignment
) -> _ClusterMatching:
    """An id passes only to the successor of its cluster, so a stray member of a merged cluster cannot keep it."""
    members, cluster_indices = _list_members(cluster_type, result)
    previous_members, previous_cluster_indices = _list_members(cluster_type, previous)
    if cluster_type.member_table_name == "documents":
        previous_rows = alignment.previous_indices
    else:
        previous_rows = alignment.align_mentions(members, previous_members)
    pairs = pd.DataFrame(
        {"current": cluster_indices, "previous": np.append(previous_cluster_indices, -1)[previous_rows]}
    )
    pairs = pairs[(pairs.current >= 0) & (pairs.previous >= 0)]
    overlaps = pairs.groupby(["previous", "current"], as_index=False).size()

    # A tie goes to the current cluster with fewer old members, and then to the earlier row, which is the larger.
    old_member_counts = np.bincount(pairs.current)[overlaps.current]
    overlaps = overlaps.iloc[np.lexsort((old_member_counts, -overlaps["size"]))]
    successions = overlaps.drop_duplicates("previous")
    cluster_count = len(getattr(result, cluster_type.table_name))
    previous_count = len(getattr(previous, cluster_type.table_name))
    return _ClusterMatching(
        successors=_select_first_values(successions.previous, successions.current, previous_count),
        predecessors=_select_first_values(successions.current, successions.previous, cluster_count),
        sources=_select_first_values(overlaps.current, overlaps.previous, cluster_count),
    )


def _list_members(cluster_type: _ClusterType, result: Result) -> tuple[pd.DataFrame, Ints]:
    """Return the mentions or the documents of `result`, and the row position of the cluster of each, or -1."""
    members = getattr(result, cluster_type.member_table_name)
    if cluster_type.member_table_name != "documents":
        members = members[["doc_id", "start", "end", cluster_type.id_column]][cluster_type.get_member_mask(result)]
    return members, find_row_indices(members[cluster_type.id_column], cluster_type.get_ids(result))


def _select_first_values(keys: pd.Series, values: pd.Series, key_count: int) -> Ints:
    """Return for each number below `key_count` the first of `values` that has this key, or -1."""
    is_first = ~keys.duplicated()
    first_values = np.full(key_count, -1)
    first_values[keys[is_first]] = values[is_first]
    return first_values


def _rename_clusters(cluster_type: _ClusterType, result: Result, new_ids: pd.Series) -> Result:
    """Return `result` with one of `new_ids` for each row of the table of `cluster_type`, wherever its id occurs."""
    old_ids = cluster_type.get_ids(result)
    member_column = (cluster_type.member_table_name, cluster_type.id_column)
    clusters = getattr(result, cluster_type.table_name)
    tables = {cluster_type.table_name: clusters.assign(**{cluster_type.id_column: new_ids.array})}
    for table_name, column in (member_column, *cluster_type.references):
        table = getattr(result, table_name)
        if column not in table.columns:  # an optional column
            continue
        values = table[column].astype("str")
        indices = find_row_indices(values, old_ids)
        is_renamed = indices >= 0
        if (table_name, column) == member_column:
            is_renamed &= cluster_type.get_member_mask(result).to_numpy()
        renamed_values = _select_values(new_ids, indices).where(is_renamed, values.reset_index(drop=True))
        tables[table_name] = table.assign(**{column: renamed_values.array})
    return replace(result, **tables)


def _summarize_clusters(cluster_type: _ClusterType, result: Result) -> pd.DataFrame:
    """Return the id, the label and the sizes of each cluster of `result`, indexed by row position."""
    table = getattr(result, cluster_type.table_name).reset_index(drop=True)
    return pd.DataFrame(
        {
            "id": table[cluster_type.id_column].astype("str"),
            "label": table.label.astype("str"),
            "documents": table.get("documents", 1),  # an entity within a document has no such column
            "mentions": table.get("mentions", 0),  # nor has a story this one
        }
    )


def _build_changes(
    cluster_type: _ClusterType, result: Result, previous: Result, matching: _ClusterMatching
) -> pd.DataFrame:
    """Return rows of `CHANGES` for the clusters of `result`, which has its final ids, and then for the retired ids."""
    clusters = _summarize_clusters(cluster_type, result)
    previous_clusters = _summarize_clusters(cluster_type, previous)
    previous_sizes = previous_clusters[["documents", "mentions"]].reindex(matching.predecessors, fill_value=0)
    document_growth = clusters.documents.to_numpy() - previous_sizes.documents.to_numpy()
    mention_growth = clusters.mentions.to_numpy() - previous_sizes.mentions.to_numpy()
    growth = np.where(document_growth != 0, document_growth, mention_growth)
    is_new = matching.predecessors < 0
    is_split = is_new & (matching.sources >= 0)
    clusters["previous_documents"] = previous_sizes.documents.to_numpy()
    clusters["other_id"] = _select_values(previous_clusters.id, np.where(is_split, matching.sources, -1))
    is_changed = is_new | (growth != 0)
    conditions = [mask[is_changed] for mask in (is_split, is_new, growth > 0)]
    changed_clusters = clusters[is_changed].assign(change=np.select(conditions, ["split", "new", "grew"], "shrank"))

    is_retired = np.ones(len(previous_clusters), bool)
    is_retired[matching.predecessors[~is_new]] = False
    successors = matching.successors[is_retired]
    retired_clusters = previous_clusters[is_retired].rename(columns={"documents": "previous_documents"})
    retired_clusters = retired_clusters.assign(
        change=np.where(successors >= 0, "merged", "removed"),
        other_id=_select_values(clusters.id, successors).array,
        documents=0,
    )
    return pd.concat([changed_clusters, retired_clusters]).assign(kind=cluster_type.kind)


def _build_aliases(
    kind: str, previous_ids: pd.Series, successor_ids: pd.Series, previous_aliases: pd.DataFrame
) -> pd.DataFrame:
    """Return rows of `ALIASES` for the clusters `previous_ids`, given the id of each one's successor, or null.

    An alias of a cluster without a successor is dropped.
    """
    old_aliases = previous_aliases[previous_aliases.kind == kind]
    target_indices = find_row_indices(old_aliases.current_id, previous_ids)
    ids = pd.concat([old_aliases.id, previous_ids], ignore_index=True)
    current_ids = pd.concat([_select_values(successor_ids, target_indices), successor_ids], ignore_index=True)
    is_alias = current_ids.notna() & (current_ids != ids)
    return pd.DataFrame({"id": ids[is_alias], "current_id": current_ids[is_alias]}).assign(kind=kind)
