"""Clustering entity chains across documents, from stored tables alone. This module must not import torch.

Average linkage on the pair scores gives local clusters, each within a topic. Names then join these over the whole
collection. A chain keeps its own name whatever its local cluster is called, so a wrong score cannot merge two names.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from cdecr.algorithms.agglomerative import compute_average_linkage, cut_dendrogram, select_mergeable_pairs
from cdecr.algorithms.arrays import Ints
from cdecr.algorithms.pair_graph import factorize_pairs, label_connected_components
from cdecr.models.entities.linking.chain_table import describe_mentions, find_modal_rows, select_representatives
from cdecr.models.entities.linking.names import are_compatible, drop_given_name

MIN_PROBABILITY = 0.25  # of a merge in average linkage
UNSCORED_WEIGHT = 0.3
# A short form stands for a full name that has this fraction of all full names with that short form, ...
MIN_DOMINANCE = 0.75
MIN_FULL_NAME_COUNT = 2  # ... this many chains, ...
MAX_SHORT_FORM_RATIO = 4  # ... and not far fewer chains than the short form.


def cluster_entities(entity_mentions: pd.DataFrame, entity_scores: pd.DataFrame) -> Ints:
    """Return a cluster id for each row of `entity_mentions`, in order of first appearance.

    The mentions of a chain share a cluster. `entity_scores` may lack any pair, and names link without one.
    """
    if entity_mentions.empty:
        return np.zeros(0, int)
    mentions = describe_mentions(entity_mentions)
    chain_ids = mentions.chain_id.to_numpy()
    chains = mentions.iloc[select_representatives(mentions)].reset_index(drop=True)
    chains["local_id"] = _cluster_by_scores(chain_ids, entity_scores)

    names = chains[chains.key != ""].astype({"key": object, "short_form": object, "qualifier": object})
    person_keys = set(names.key[names.is_person])
    shortened_keys = {key: drop_given_name(key, person_keys) for key in person_keys}
    names["key"] = names.key.mask(names.is_person, names.key.map(shortened_keys))
    names = _split_namesakes(_merge_variants(_expand_short_forms(names)))
    name_ids = pd.Series(pd.factorize(names.key)[0] + len(chains), names.index)

    # A chain without a name joins the most frequent name of its local cluster.
    local_name_ids = _find_modes(name_ids, names.local_id)
    cluster_ids = name_ids.reindex(chains.index).fillna(chains.local_id.map(local_name_ids)).fillna(chains.local_id)
    return pd.factorize(cluster_ids.to_numpy(int)[chain_ids])[0]


def _cluster_by_scores(chain_ids: Ints, entity_scores: pd.DataFrame) -> Ints:
    """Return the local cluster of each chain. `chain_ids` has the chain of each mention."""
    chain_count = int(chain_ids.max()) + 1
    sources = chain_ids[entity_scores.first_entity_mention_index]
    targets = chain_ids[entity_scores.second_entity_mention_index]
    first, second, inverse = factorize_pairs(np.minimum(sources, targets), np.maximum(sources, targets))
    probabilities = np.bincount(inverse, expit(entity_scores.logit.to_numpy())) / np.bincount(inverse)
    is_used = select_mergeable_pairs(chain_count, first, second, probabilities >= MIN_PROBABILITY) & (first != second)
    merges = compute_average_linkage(
        chain_count, first[is_used], second[is_used], probabilities[is_used], UNSCORED_WEIGHT, min_score=MIN_PROBABILITY
    )
    return cut_dendrogram(chain_count, merges, MIN_PROBABILITY)


def _expand_short_forms(names: pd.DataFrame) -> pd.DataFrame:
    """Replace each surname or acronym in `names` with the full name that dominates the collection.

    An ambiguous surname takes the full name of its local cluster. Without one, it is no name.
    """
    full_names = names[names.short_form != ""]
    counts = full_names.value_counts(["short_form", "is_person", "key"]).reset_index()
    totals = counts.groupby(["short_form", "is_person"])["count"].transform("sum")
    short_counts = counts.short_form.map(names.key.value_counts())
    min_counts = np.maximum(MIN_DOMINANCE * totals, short_counts / MAX_SHORT_FORM_RATIO).clip(MIN_FULL_NAME_COUNT)
    dominant_keys = counts[counts["count"] >= min_counts].set_index(["short_form", "is_person"]).key
    keys = names.join(dominant_keys.rename("full_key"), on=["key", "is_person"]).full_key

    persons = full_names[full_names.is_person]
    local_keys = persons.value_counts(["local_id", "short_form", "key"]).reset_index(level="key").key
    local_keys = local_keys[~local_keys.index.duplicated()]
    keys = keys.fillna(names.join(local_keys.rename("full_key"), on=["local_id", "key"]).full_key)
    is_ambiguous = keys.isna() & names.is_person & names.key.isin(persons.short_form)
    return names.assign(key=keys.fillna(names.key))[~is_ambiguous]


def _merge_variants(names: pd.DataFrame) -> pd.DataFrame:
    """Give two compatible names one key if most chains of the rarer are in local clusters of the other."""
    key_ids, keys = pd.factorize(names.key)
    counts = np.bincount(key_ids)
    local_key_ids = names.local_id.map(_find_modes(pd.Series(key_ids, names.index), names.local_id))
    votes = pd.DataFrame({"source": key_ids, "target": local_key_ids, "is_person": names.is_person})
    votes = votes[votes.source != votes.target].value_counts().reset_index()
    votes = votes[(2 * votes["count"] > counts[votes.source]) & (counts[votes.source] <= counts[votes.target])]
    decisions = map(are_compatible, keys[votes.source], keys[votes.target], votes.is_person, strict=True)
    is_variant = np.fromiter(decisions, bool)
    sources, targets = votes[["source", "target"]].to_numpy(int)[is_variant].T
    return names.assign(key=label_connected_components(len(keys), sources, targets)[key_ids])


def _split_namesakes(names: pd.DataFrame) -> pd.DataFrame:
    """Give a new `key` to the `names` whose qualifier differs from the most frequent one of their key."""
    qualified = names[names.qualifier != ""]
    is_namesake = qualified.qualifier != qualified.key.map(_find_modes(qualified.qualifier, qualified.key))
    qualifiers = qualified.qualifier[is_namesake].reindex(names.index, fill_value="")
    return names.assign(key=names.groupby(["key", qualifiers]).ngroup())


def _find_modes(values: pd.Series, group_ids: pd.Series) -> pd.Series:
    """Return the most frequent of `values` by `group_ids`. The first wins a tie."""
    rows = find_modal_rows(group_ids.to_numpy(int), pd.factorize(values)[0])
    return values.iloc[rows].set_axis(group_ids.iloc[rows])
