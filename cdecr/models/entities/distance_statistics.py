"""Figure 2 of Khosla et al. 2021: the distribution of DistLCA for each kind of anaphor."""

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.algorithms.lexical import extract_content_lemmas
from cdecr.data.collection import Collection
from cdecr.models.entities.features.tree_features import extract_lca_features

_PAIR_KIND_BY_ANAPHOR_TYPE = {"pronoun": "PRP-N", "name": "NE-N", "other": "NP-N"}


def find_nearest_antecedents(collection: Collection, gold_labels: Ints, mention_types: pd.Series) -> pd.DataFrame:
    """Pair each mention with the previous mention of its gold cluster, unless that is a pronoun.

    Args:
        gold_labels: The gold cluster id of each mention of `collection`. Mentions with a negative id are skipped.
        mention_types: The type of each mention.

    Returns:
        The two mention indices and the `kind` of each pair: PRP-N, NE-N or NP-N, by the anaphor's type. NP-N pairs
        whose mentions share a content word are omitted.
    """
    is_labeled = gold_labels >= 0
    labeled_indices = pd.Series(np.arange(len(gold_labels)))[is_labeled]
    previous_indices = labeled_indices.groupby(gold_labels[is_labeled]).shift()
    pairs = pd.DataFrame({"first_mention_index": previous_indices, "second_mention_index": labeled_indices})
    pairs = pairs.dropna().astype(int)

    lemmas = [set(extract_content_lemmas(text)) for text in collection.mentions.text]
    has_shared_lemma = np.array([bool(lemmas[first] & lemmas[second]) for first, second in pairs.to_numpy()], bool)
    has_pronoun_antecedent = (mention_types == "pronoun").to_numpy()[pairs.first_mention_index]
    kinds = mention_types.map(_PAIR_KIND_BY_ANAPHOR_TYPE).to_numpy()[pairs.second_mention_index]
    keep_mask = ~has_pronoun_antecedent & ~(has_shared_lemma & (kinds == "NP-N"))
    return pairs.assign(kind=kinds)[keep_mask]


def count_lca_distances(collection: Collection, trees: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the histogram of DistLCA in `trees` for the `pairs` from `find_nearest_antecedents`.

    Its columns are `kind`, `dist_lca`, the count `pairs`, and that count's `percent` of the kind's total.
    """
    distances = pairs.merge(extract_lca_features(collection, trees, pairs))
    counts = pd.crosstab(distances.kind, distances.dist_lca).stack().rename("pairs").reset_index()
    kind_totals = counts.groupby("kind").pairs.transform("sum")
    return counts.assign(percent=(100 * counts.pairs / kind_totals).round(2))
