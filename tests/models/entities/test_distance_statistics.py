import numpy as np
import pandas as pd

from cdecr.models.entities.distance_statistics import count_lca_distances, find_nearest_antecedents
from tests.models.entities.helpers import make_parsed_collection

MENTION_TYPES = pd.Series(["name", "other", "pronoun", "pronoun", "other", "name", "other"])


def test_nearest_antecedents_omit_pronouns_and_lexical_overlap():
    """The antecedents of "The place" and "Roe" are pronouns, and the last mention repeats its antecedent's noun."""
    collection, _ = make_parsed_collection()
    pairs = find_nearest_antecedents(collection, np.array([0, 1, 0, 1, 1, 0, 1]), MENTION_TYPES)
    assert pairs.to_numpy().tolist() == [[0, 2, "PRP-N"], [1, 3, "PRP-N"]]


def test_distances_are_counted_by_pair_kind():
    collection, trees = make_parsed_collection()
    pairs = find_nearest_antecedents(collection, np.array([0, 1, -1, -1, 1, 0, -1]), MENTION_TYPES)
    assert pairs.to_numpy().tolist() == [[1, 4, "NP-N"], [0, 5, "NE-N"]]
    counts = count_lca_distances(collection, trees, pairs)
    assert counts.to_numpy().tolist() == [["NE-N", 1, 1, 100], ["NP-N", 1, 1, 100]]
