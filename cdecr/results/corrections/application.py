"""The effect of corrections on the tables of a result."""

import logging
from collections import defaultdict
from dataclasses import replace

import pandas as pd

from cdecr.data import schemas
from cdecr.results.corrections.anchoring import AnchoredCorrections, Outcome, format_rows
from cdecr.results.result import Result

logger = logging.getLogger(__name__)

MAX_WARNINGS = 20


def apply_corrections(result: Result, anchored: AnchoredCorrections) -> Result:
    """Set the labels, the notes and `applied_corrections` of `result`, and warn about rejected and uncertain rows.

    The mentions of `result` must have been clustered with `anchored.constraints`.
    """
    if not anchored.outcomes:
        return replace(result, applied_corrections=schemas.APPLIED_CORRECTIONS.build_frame())
    outcomes = [replace(outcome) for outcome in anchored.outcomes]
    labels = {}
    for cluster_id, group in _group_by_event(outcomes, "label", result, anchored.mentions).items():
        labels[cluster_id] = group[0].correction.value
        for outcome in group:
            if outcome.correction.value != labels[cluster_id]:
                outcome.mark_contradicted(
                    f"Its event has the label {labels[cluster_id]!r} by {format_rows(group[:1])}."
                )
    notes = {
        cluster_id: "\n".join(dict.fromkeys(str(outcome.correction.value) for outcome in group))
        for cluster_id, group in _group_by_event(outcomes, "note", result, anchored.mentions).items()
    }
    _warn_about_outcomes([outcome for outcome in outcomes if outcome.status != "applied" or outcome.is_uncertain])

    events = schemas.EVENTS.add_optional_columns(result.events)
    events = events.assign(
        label=events.cluster_id.map(labels).astype(str).fillna(events.label),
        note=events.cluster_id.map(notes).astype(str),
    )
    table = anchored.corrections.assign(
        status=[outcome.status for outcome in outcomes], cause=[outcome.cause for outcome in outcomes]
    )
    return replace(result, events=events, applied_corrections=schemas.APPLIED_CORRECTIONS.conform_frame(table))


def _group_by_event(
    outcomes: list[Outcome], action: str, result: Result, mentions: pd.DataFrame
) -> dict[str, list[Outcome]]:
    """Return the active `outcomes` of `action` by the id of their event in `result`, in alphabetical order of value.

    `mentions` is the table that their mention indices refer to.
    """
    outcomes = [outcome for outcome in outcomes if outcome.is_active(action)]
    if not outcomes:
        return {}
    outcomes.sort(key=lambda outcome: (str(outcome.correction.value).casefold(), outcome.correction.value))
    keys = mentions[["doc_id", "mention_id"]].iloc[[outcome.mention_indices[0] for outcome in outcomes]]
    candidates = result.mentions[result.mentions.doc_id.isin(keys.doc_id) & (result.mentions.kind == "event")]
    groups = defaultdict[str, list[Outcome]](list)
    for cluster_id, outcome in zip(keys.merge(candidates, "left").cluster_id, outcomes, strict=True):
        groups[cluster_id].append(outcome)
    return groups


def _warn_about_outcomes(outcomes: list[Outcome]) -> None:
    for outcome in outcomes[:MAX_WARNINGS]:
        correction = outcome.correction
        status = "applied" if outcome.status == "applied" else "not applied"
        logger.warning("%s: %r is %s. %s", correction.location, correction.action, status, outcome.cause)
    if len(outcomes) > MAX_WARNINGS:
        logger.warning(
            "%d more correction(s) are not applied or are uncertain. See applied_corrections.",
            len(outcomes) - MAX_WARNINGS,
        )
