"""The entry point of the conflict rules."""

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints, iterate_slices
from cdecr.data.collection import Collection
from cdecr.models.events.conflicts.attributes import extract_attributes
from cdecr.models.events.conflicts.leads import find_lead_conflicts
from cdecr.models.events.conflicts.pair_rules import compare_arguments, compare_factuality

CONFLICT_KINDS: tuple[str, ...] = ("date", "participant", "location", "number", "polarity", "modality", "lead")
CHUNK_PAIRS = 500_000  # compared at a time, which bounds the temporary arrays


def find_conflicts(collection: Collection, first: Ints, second: Ints) -> pd.DataFrame:
    """Return one bool column for each of `CONFLICT_KINDS`, with one row per pair.

    The result for a pair is symmetric, and depends only on the two documents that contain its mentions.

    Args:
        collection: The documents with all their mentions. The rule `lead` also reads mentions that are in no pair.
        first: The row in `collection.mentions` of the first mention of each pair.
        second: The row of the second mention of each pair.
    """
    if not len(first):
        return pd.DataFrame(np.zeros((0, len(CONFLICT_KINDS)), bool), columns=list(CONFLICT_KINDS))
    attributes = extract_attributes(collection)
    conflicts = {kind: np.zeros(len(first), bool) for kind in CONFLICT_KINDS}
    conflicts["lead"] = find_lead_conflicts(collection, attributes, first, second)
    for chunk in iterate_slices(len(first), CHUNK_PAIRS):
        for compare_mentions in (compare_arguments, compare_factuality):
            for kind, flags in compare_mentions(attributes, first[chunk], second[chunk]).items():
                conflicts[kind][chunk] = flags
    return pd.DataFrame(conflicts)
