"""The rules that compare the attributes of two mentions."""

import numpy as np

from cdecr.algorithms.arrays import Bools, Ints
from cdecr.models.events.conflicts.arguments import Slot
from cdecr.models.events.conflicts.attributes import NO_KEY, MentionAttributes
from cdecr.models.events.conflicts.polarity import Factuality
from cdecr.models.events.conflicts.time_anchors import NO_WEEKDAY
from cdecr.models.events.conflicts.tokens import parse_word_set

DURATIVE_TOLERANCE_DAYS = 366

_DURATIVE_LEMMAS = parse_word_set(
    """protest demonstration demonstrate riot unrest strike war fight conflict battle crisis outbreak pandemic epidemic
    campaign trial investigation investigate probe inquiry search manhunt talk negotiation negotiate summit visit trip
    shutdown storm hurricane flood wildfire burn drought recession tournament convention offensive siege spread"""
)
_DIRECTED_LEMMAS = parse_word_set("beat defeat sue attack kill shoot stab acquire buy accuse invade replace succeed")
_SLOTS_BY_KIND = {
    "participant": (Slot.AGENT, Slot.PATIENT),
    "location": (Slot.LOCALITY, Slot.REGION, Slot.STREET, Slot.VENUE),
    "number": (Slot.AGENT_AGE, Slot.PATIENT_AGE, Slot.SCORE, Slot.FLIGHT),
}


def compare_arguments(attributes: MentionAttributes, first: Ints, second: Ints) -> dict[str, Bools]:
    """Return the `date`, `participant`, `location` and `number` conflicts of the mention pairs (`first`, `second`).

    No pair within one document has such a conflict.
    """
    conflicts = {"date": _compare_dates(attributes, first, second)}
    for kind, slots in _SLOTS_BY_KIND.items():
        conflicts[kind] = np.logical_or.reduce([_compare_slot(attributes, slot, first, second) for slot in slots])
    conflicts["participant"] |= _has_swapped_roles(attributes, first, second)
    is_cross_document = attributes.doc_index[first] != attributes.doc_index[second]
    return {kind: flags & is_cross_document for kind, flags in conflicts.items()}


def compare_factuality(attributes: MentionAttributes, first: Ints, second: Ints) -> dict[str, Bools]:
    """Return the `polarity` and `modality` conflicts: one mention is factual, and the other negated or hypothetical."""
    has_factual = np.minimum(attributes.factuality[first], attributes.factuality[second]) == Factuality.FACTUAL
    max_factuality = np.maximum(attributes.factuality[first], attributes.factuality[second])
    return {
        "polarity": has_factual & (max_factuality == Factuality.NEGATED),
        "modality": has_factual & (max_factuality == Factuality.HYPOTHETICAL),
    }


def _compare_dates(attributes: MentionAttributes, first: Ints, second: Ints) -> Bools:
    tolerances = np.where(attributes.has_lemma_in(_DURATIVE_LEMMAS), DURATIVE_TOLERANCE_DAYS, attributes.tolerance)
    tolerance = np.maximum(tolerances[first], tolerances[second])
    gap = np.maximum(
        attributes.first_day[first] - attributes.last_day[second],
        attributes.first_day[second] - attributes.last_day[first],
    )
    has_weekdays = (attributes.weekday[first] != NO_WEEKDAY) & (attributes.weekday[second] != NO_WEEKDAY)
    difference = np.abs(attributes.weekday[first] - attributes.weekday[second])
    return (gap > tolerance) | (has_weekdays & (np.minimum(difference, 7 - difference) > tolerance))


def _compare_slot(attributes: MentionAttributes, slot: Slot, first: Ints, second: Ints) -> Bools:
    """Return whether both mentions fill `slot`, each with a value that the other's document lacks."""
    keys = attributes.keys[slot]
    is_filled = keys[:, 0] != NO_KEY
    rows = np.flatnonzero(is_filled[first] & is_filled[second])
    for anchors, partners in ((first, second), (second, first)):
        partner_docs = attributes.doc_index[partners[rows]]
        rows = rows[~attributes.document_keys.contains_any(partner_docs, keys[anchors[rows]])]
    conflicts = np.zeros(len(first), bool)
    conflicts[rows] = True
    return conflicts


def _has_swapped_roles(attributes: MentionAttributes, first: Ints, second: Ints) -> Bools:
    """Return whether the pair is like "X beat Y" and "Y beat X"."""
    agent = attributes.keys[Slot.AGENT, :, 0]
    patient = attributes.keys[Slot.PATIENT, :, 0]
    is_directed = (
        attributes.has_lemma_in(_DIRECTED_LEMMAS) & (agent != NO_KEY) & (patient != NO_KEY) & (agent != patient)
    )
    is_swapped = (agent[first] == patient[second]) & (patient[first] == agent[second])
    return is_directed[first] & is_directed[second] & is_swapped
