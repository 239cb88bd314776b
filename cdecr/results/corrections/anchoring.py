"""From corrections to the mentions that they refer to, and to constraints without contradictions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.algorithms.pair_graph import label_connected_components
from cdecr.data import schemas
from cdecr.data.content_filter.formatting import format_example
from cdecr.io.corrections import VALUE_ACTIONS, Correction, list_corrections
from cdecr.models.events.clustering.constraints import Constraints
from cdecr.results.corrections.span_search import AnchorError, AnchorSpan, SpanFinder

MAX_INSERTED_WORDS = 5  # a longer quotation without offsets or brackets is not taken as one mention
MAX_LISTED_ROWS = 10

_ACTIONS_REQUIRING_MENTIONS = ("same", *VALUE_ACTIONS)  # the others hold trivially without a mention

type _SentenceSpan = tuple[int, int, int, int]  # a row of `schemas.SPANS`


@dataclass
class Outcome:
    """What becomes of one correction.

    Attributes:
        mention_indices: The mention of each anchor, or for `ignore` any number. It is empty if an anchor has none.
        status: applied, unmatched or contradicted.
        is_uncertain: Whether the span of an anchor is.
    """

    correction: Correction
    mention_indices: list[int] = field(default_factory=list)
    status: str = "applied"
    cause: str | None = None
    is_uncertain: bool = False

    def is_active(self, *actions: str) -> bool:
        """Return whether the correction has one of `actions`, is applied, and refers to mentions."""
        return self.correction.action in actions and self.status == "applied" and bool(self.mention_indices)

    def mark_contradicted(self, cause: str) -> None:
        self.status = "contradicted"
        self.cause = cause


@dataclass(frozen=True)
class AnchoredCorrections:
    """The output of `anchor_corrections`.

    Attributes:
        corrections: The result of `read_corrections`.
        outcomes: One for each row of `corrections`.
        constraints: The applied corrections, on the rows of `mentions`.
        missing_spans: Disjoint spans that must become mentions, with the columns of `SPANS` and `text`. Their
            corrections are unmatched until the caller inserts them and calls `anchor_corrections` again.
        mentions: The intermediate table of that name.
    """

    corrections: pd.DataFrame
    outcomes: list[Outcome]
    constraints: Constraints
    missing_spans: pd.DataFrame
    mentions: pd.DataFrame


def anchor_corrections(
    corrections: pd.DataFrame,
    texts: Mapping[str, str],
    canonical_ids: Mapping[str, str],
    tables: Mapping[str, pd.DataFrame],
) -> AnchoredCorrections:
    """Match `corrections` to mentions, and resolve their contradictions. The order of the rows has no effect.

    Args:
        corrections: A result of `read_corrections`.
        texts: The source text of every article, by its id.
        canonical_ids: A result of `find_canonical_ids`.
        tables: `documents`, `sentences`, `mentions` and `unannotated_documents`, with offsets into `texts`.
    """
    matcher = _MentionMatcher(texts, canonical_ids, tables)
    outcomes = [matcher.match_correction(correction) for correction in list_corrections(corrections)]
    _reject_corrections_of_ignored_mentions(outcomes)
    _reject_different_within_same(outcomes, len(tables["mentions"]))
    constraints = Constraints(
        must_link_pairs=_collect_mentions(outcomes, "same").reshape(-1, 2),
        cannot_link_pairs=_collect_mentions(outcomes, "different").reshape(-1, 2),
        ignored_mentions=_collect_mentions(outcomes, "ignore"),
        retained_mentions=_collect_mentions(outcomes, *VALUE_ACTIONS),
    )
    return AnchoredCorrections(corrections, outcomes, constraints, matcher.build_missing_spans(), tables["mentions"])


def format_rows(outcomes: Iterable[Outcome]) -> str:
    """Return the rows of `outcomes`, such as `row 2, row 5`, without the path of their file."""
    rows = [outcome.correction.location.rpartition(", ")[2] for outcome in outcomes]
    unlisted_count = len(rows) - MAX_LISTED_ROWS
    return ", ".join(rows[:MAX_LISTED_ROWS]) + (f" and {unlisted_count:,} more" if unlisted_count > 0 else "")


class _MentionMatcher:
    """Finds the mentions of anchors, and collects the spans that lack one. See `anchor_corrections`."""

    def __init__(
        self, texts: Mapping[str, str], canonical_ids: Mapping[str, str], tables: Mapping[str, pd.DataFrame]
    ) -> None:
        self._texts = texts
        self._span_finder = SpanFinder(texts, canonical_ids)
        self._doc_ids: list[str] = tables["documents"].doc_id.tolist()
        self._doc_indices = {doc_id: doc_index for doc_index, doc_id in enumerate(self._doc_ids)}
        self._unannotated_ids = set(tables["unannotated_documents"].doc_id)
        self._mention_spans: Ints = tables["mentions"][["doc_index", "start", "end"]].to_numpy(int).T
        self._sentence_spans: Ints = tables["sentences"][["doc_index", "start", "end"]].to_numpy(int).T
        self._missing_spans: set[_SentenceSpan] = set()

    def match_correction(self, correction: Correction) -> Outcome:
        """Return the outcome of `correction`, as far as it does not depend on other corrections."""
        try:
            spans = [self._span_finder.find_span(anchor) for anchor in correction.anchors]
            matches = [self._find_mentions(span) for span in spans]
            if missing_spans := [span for span, match in zip(spans, matches, strict=True) if not match]:
                cause = f"No event mention overlaps {self._describe_span(missing_spans[0])}."
                if correction.action not in _ACTIONS_REQUIRING_MENTIONS:
                    return Outcome(correction, cause=cause)
                self._missing_spans.update([self._find_sentence_span(span) for span in missing_spans])
                return Outcome(correction, status="unmatched", cause=cause)
        except AnchorError as error:
            return Outcome(correction, status="unmatched", cause=str(error))
        mention_indices = matches[0] if correction.action == "ignore" else [match[0] for match in matches]
        remarks = [span.remark for span in spans if span.remark]
        is_uncertain = any(span.is_uncertain for span in spans)
        return Outcome(correction, mention_indices, cause=" ".join(remarks) or None, is_uncertain=is_uncertain)

    def build_missing_spans(self) -> pd.DataFrame:
        """Return `AnchoredCorrections.missing_spans`. Of overlapping spans, it has the first."""
        spans = []
        texts = []
        previous_end = (0, 0)
        for doc_index, sentence_index, start, end in sorted(self._missing_spans):
            if (doc_index, start) >= previous_end:
                spans.append((doc_index, sentence_index, start, end))
                texts.append(self._texts[self._doc_ids[doc_index]][start:end])
                previous_end = (doc_index, end)
        return schemas.SPANS.build_frame(spans).assign(text=pd.Series(texts, dtype=str))

    def _find_mentions(self, span: AnchorSpan) -> list[int]:
        """Return the mentions that equal `span`, or else those that overlap it, by descending overlap ratio."""
        rows = self._find_overlapping_rows(self._mention_spans, span)
        _, starts, ends = self._mention_spans[:, rows]
        intersections: Ints = np.minimum(ends, span.end) - np.maximum(starts, span.start)
        unions: Ints = np.maximum(ends, span.end) - np.minimum(starts, span.start)
        if exact_rows := rows[intersections == unions].tolist():
            return list(exact_rows)
        if len(rows) > 1 and not span.is_delimited:
            raise AnchorError(f"{len(rows)} mentions overlap {self._describe_span(span)}. Put one in [brackets].")
        return list(rows[np.argsort(-intersections / unions, kind="stable")].tolist())

    def _find_sentence_span(self, span: AnchorSpan) -> _SentenceSpan:
        """Return `span` with the indices of its document and sentence, if it can become a mention."""
        cause = f"No event mention overlaps {self._describe_span(span)}"
        if span.doc_id not in self._unannotated_ids:
            raise AnchorError(f"{cause}. Add it to the input mentions of the document.")
        if not span.is_delimited and len(self._texts[span.doc_id][span.start : span.end].split()) > MAX_INSERTED_WORDS:
            raise AnchorError(f"{cause}. Put the mention in [brackets].")
        rows = self._find_overlapping_rows(self._sentence_spans, span)
        if len(rows) != 1:
            raise AnchorError(f"{cause}, which {'spans several sentences' if len(rows) else 'is in skipped text'}.")
        doc_index, sentence_start, sentence_end = self._sentence_spans[:, rows[0]].tolist()
        return doc_index, int(rows[0]), max(span.start, sentence_start), min(span.end, sentence_end)

    def _find_overlapping_rows(self, table_spans: Ints, span: AnchorSpan) -> Ints:
        """Return the rows that overlap `span`. `table_spans` is [3, row]: the document index, start and end."""
        doc_indices, starts, ends = table_spans
        rows = np.flatnonzero(doc_indices == self._doc_indices[span.doc_id])
        return rows[(starts[rows] < span.end) & (span.start < ends[rows])]

    def _describe_span(self, span: AnchorSpan) -> str:
        return f"{format_example(self._texts[span.doc_id][span.start : span.end])} in document {span.doc_id!r}"


def _collect_mentions(outcomes: Iterable[Outcome], *actions: str) -> Ints:
    """Return the concatenated mention indices of the `outcomes` that are active and have one of `actions`."""
    return np.array([*outcome.mention_indices for outcome in outcomes if outcome.is_active(*actions)], int)


def _reject_corrections_of_ignored_mentions(outcomes: list[Outcome]) -> None:
    """Let `ignore` override the actions that need a mention. A `different` on an ignored mention holds trivially."""
    ignore_by_mention = {
        mention: outcome for outcome in outcomes if outcome.is_active("ignore") for mention in outcome.mention_indices
    }
    for outcome in outcomes:
        ignores = [ignore_by_mention[mention] for mention in outcome.mention_indices if mention in ignore_by_mention]
        if ignores and outcome.is_active(*_ACTIONS_REQUIRING_MENTIONS):
            outcome.mark_contradicted(f"Its mention is ignored by {format_rows(ignores)}.")
        elif ignores and outcome.is_active("different"):
            outcome.mention_indices = []


def _reject_different_within_same(outcomes: list[Outcome], mention_count: int) -> None:
    """Let a chain of `same` override a `different` between two of its mentions."""
    same_outcomes = [outcome for outcome in outcomes if outcome.is_active("same")]
    first_mentions, second_mentions = _collect_mentions(same_outcomes, "same").reshape(-1, 2).T
    component_ids = label_connected_components(mention_count, first_mentions, second_mentions)
    for outcome in outcomes:
        if not outcome.is_active("different"):
            continue
        first, second = outcome.mention_indices
        if first == second:
            outcome.mark_contradicted("Both anchors are one mention, or its copies in exact duplicates of an article.")
        elif component_ids[first] == component_ids[second]:
            chain_indices = np.flatnonzero(component_ids[first_mentions] == component_ids[first])
            chain = format_rows(same_outcomes[index] for index in chain_indices)
            outcome.mark_contradicted(f"Its mentions are one event by {chain}.")
