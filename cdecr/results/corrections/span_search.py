"""Finding the text span that an anchor refers to, also after its article was edited."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from cdecr.data.content_filter.formatting import format_example
from cdecr.io.corrections import Anchor

MIN_CONTEXT_CHARACTERS = 10  # of one side of a mention, to identify it after an edit of the other side
MIN_DISTINCTIVE_CHARACTERS = 30  # of a quotation, to identify by its offsets a document whose id has changed
MIN_DISTANCE_RATIO = 4  # from the old offset: of the second nearest occurrence to the nearest

_MARKED_QUOTATION = re.compile(r"([^][]*)\[\s*([^][]*[^][\s])\s*\]([^][]*)")
_EQUIVALENT_CHARACTERS = ("'\u2018\u2019", '"\u201c\u201d', "-\u2010\u2011\u2013\u2014")
_CHARACTER_CLASSES = {character: f"[{group}]" for group in _EQUIVALENT_CHARACTERS for character in group}


class AnchorError(Exception):
    """An anchor has no unique match. The message is the `cause` of its row."""


class AnchorSpan(NamedTuple):
    """The span of an anchor in a canonical document.

    Attributes:
        is_delimited: Whether offsets or brackets delimit a mention. Otherwise the span is a whole quotation.
        remark: How the span differs from the anchor's document and offsets, if it does.
        is_uncertain: Whether the span is only the nearest of several occurrences.
    """

    doc_id: str
    start: int
    end: int
    is_delimited: bool
    remark: str | None = None
    is_uncertain: bool = False


class _Quotation(NamedTuple):
    before: str
    mention: str
    after: str

    def compile_pattern(self) -> re.Pattern[str]:
        """Match whole words, ignoring case, whitespace and the style of quotation marks. Group 1 is `mention`."""
        before, mention, after = map(_escape_text, self)
        return re.compile(rf"(?:\b|(?!\w)){before}({mention}){after}(?:\b|(?<!\w))", re.IGNORECASE)


class SpanFinder:
    """Searches `texts`, by document id. `canonical_ids` maps each resolved document to its canonical duplicate."""

    def __init__(self, texts: Mapping[str, str], canonical_ids: Mapping[str, str]) -> None:
        self._texts = texts
        self._canonical_ids = canonical_ids

    def find_span(self, anchor: Anchor) -> AnchorSpan:
        """Return the span of `anchor`, or raise an `AnchorError`."""
        doc_id = self._find_doc_id(anchor)
        start = anchor.start
        end = anchor.end
        quotations = list(_parse_quotations(anchor.text)) if anchor.text else []
        if doc_id is not None and start is not None and end is not None:
            text = self._texts[doc_id]
            if not quotations and (end > len(text) or text[start:end].isspace()):
                raise AnchorError(f"Document {anchor.doc_id!r} has no text from {start} to {end}.")
            if not quotations or text[start:end] == anchor.text:
                return AnchorSpan(doc_id, start, end, True)

        for quotation in quotations:
            spans = self._search_quotation(quotation, doc_id)
            if doc_id is None and start is not None:
                spans = [span for span in spans if span[1] == start]
            if spans:
                is_delimited = start is not None or quotation.mention != anchor.text
                return _select_span([AnchorSpan(*span, is_delimited) for span in spans], anchor, doc_id is not None)
        if doc_id is not None and start is not None and end is not None:
            if self._texts[doc_id][start:end] == quotations[0].mention:  # only the context was edited
                return AnchorSpan(doc_id, start, end, True)
        elif doc_id is None and anchor.doc_id is not None:
            raise AnchorError(f"The collection has no document {anchor.doc_id!r}.")
        scope = "The collection" if doc_id is None else f"Document {anchor.doc_id!r}"
        raise AnchorError(f"{scope} does not contain {format_example(anchor.text or '')}.")

    def _find_doc_id(self, anchor: Anchor) -> str | None:
        """Return the canonical id for `anchor`, or None if its quotation is to be searched in all documents."""
        if anchor.doc_id is None:
            return None
        doc_ids = [anchor.doc_id]
        if anchor.doc_id not in self._texts:
            doc_ids = [doc_id for doc_id in self._texts if _normalize_id(doc_id) == _normalize_id(anchor.doc_id)]
        if len(doc_ids) != 1:
            if anchor.start is not None and len(anchor.text or "") >= MIN_DISTINCTIVE_CHARACTERS:
                return None
            raise AnchorError(f"The collection has no document {anchor.doc_id!r}.")
        if doc_ids[0] not in self._canonical_ids:
            raise AnchorError(f"Document {anchor.doc_id!r} is blank or was skipped.")
        return self._canonical_ids[doc_ids[0]]

    def _search_quotation(self, quotation: _Quotation, doc_id: str | None) -> list[tuple[str, int, int]]:
        """Return each occurrence of the mention of `quotation` in the document `doc_id`, or for None in any."""
        doc_ids = [doc_id] if doc_id else self._select_documents(quotation)
        pattern = quotation.compile_pattern()
        return [(other_id, *match.span(1)) for other_id in doc_ids for match in pattern.finditer(self._texts[other_id])]

    def _select_documents(self, quotation: _Quotation) -> list[str]:
        """Return the canonical documents that contain each word of `quotation`, which is faster to test."""
        words = sorted(re.findall(r"\w+", "".join(quotation).casefold()), key=len, reverse=True)
        return [doc_id for doc_id, text in self._casefolded_texts.items() if all(word in text for word in words)]

    @cached_property
    def _casefolded_texts(self) -> dict[str, str]:
        return {doc_id: self._texts[doc_id].casefold() for doc_id in sorted(set(self._canonical_ids.values()))}


def _normalize_id(doc_id: str) -> str:
    """Return `doc_id` as it is read back from a spreadsheet, which turns 007 into 7."""
    return doc_id.lstrip("0") if doc_id.isdecimal() else doc_id.strip()


def _escape_text(text: str) -> str:
    return "".join(
        r"\s+" if token.isspace() else _CHARACTER_CLASSES.get(token) or re.escape(token)
        for token in re.findall(r"\s+|\S", text)
    )


def _parse_quotations(text: str) -> Iterator[_Quotation]:
    """Yield the interpretations of `text` by preference: with a [marked] mention and its contexts, then literally."""
    if match := _MARKED_QUOTATION.fullmatch(text):
        before, mention, after = match.groups()
        yield _Quotation(before, mention, after)
        if after and len(before) >= MIN_CONTEXT_CHARACTERS:
            yield _Quotation(before, mention, "")
        if before and len(after) >= MIN_CONTEXT_CHARACTERS:
            yield _Quotation("", mention, after)
    yield _Quotation("", text, "")


def _select_span(spans: list[AnchorSpan], anchor: Anchor, is_document_known: bool) -> AnchorSpan:
    """Return the only one of `spans`, or the one that is clearly nearest to the offsets of `anchor`."""
    quotation = format_example(anchor.text or "")
    old_start = anchor.start if is_document_known else None
    if old_start is not None:
        spans = sorted(spans, key=lambda span: abs(span.start - old_start))
    span = spans[0]
    if len(spans) > 1 and (
        old_start is None or abs(spans[1].start - old_start) < MIN_DISTANCE_RATIO * abs(span.start - old_start)
    ):
        scope = f"document {anchor.doc_id!r}" if is_document_known else "the collection"
        raise AnchorError(
            f"{quotation} occurs {len(spans):,} times in {scope}. "
            "Give the document and the current offsets, or quote more words, with the mention in [brackets]."
        )
    if anchor.doc_id is not None and not is_document_known:
        return span._replace(remark=f"{quotation} is now in document {span.doc_id!r}.")
    if old_start is not None and old_start != span.start:
        remark = f"{quotation} has moved from offset {old_start} to {span.start}."
        if len(spans) > 1:
            remark += f" That is the nearest of {len(spans):,} occurrences. Check it, and update the offsets."
        return span._replace(remark=remark, is_uncertain=len(spans) > 1)
    return span
