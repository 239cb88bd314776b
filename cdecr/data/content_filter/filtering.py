"""The content filter's entry point: removes boilerplate sentences, stubs and non-English documents."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from cdecr.data.content_filter.cues import find_cue_sentences
from cdecr.data.content_filter.formatting import format_example, format_ids
from cdecr.data.content_filter.language import ENGLISH, detect_language
from cdecr.data.content_filter.markup import is_only_markup
from cdecr.data.content_filter.placeholders import is_placeholder
from cdecr.data.content_filter.repetition import ArticleText, find_repeated_sentences
from cdecr.data.content_filter.sentences import extract_sentences
from cdecr.data.document import Document, Span


@dataclass(frozen=True)
class FilteredContent:
    """The remaining `documents` in input order, and at most one warning for each kind of exclusion."""

    documents: list[Document]
    warnings: list[str]


@dataclass
class _Exclusions:
    """The excluded sentences, and the ids of the affected documents by kind of exclusion."""

    sentence_counts: Counter[str] = field(default_factory=Counter)
    trimmed_ids: list[str] = field(default_factory=list)
    stub_texts: dict[str, str] = field(default_factory=dict)
    placeholder_texts: dict[str, str] = field(default_factory=dict)
    languages: dict[str, str] = field(default_factory=dict)

    def build_warnings(self) -> list[str]:
        warnings = []
        if self.trimmed_ids:
            warnings.append(
                f"{self.sentence_counts.total():,} boilerplate sentence(s), such as "
                f"{_select_example(self.sentence_counts)}, were left out of {len(self.trimmed_ids):,} document(s): "
                f"{format_ids(self.trimmed_ids)}."
            )
        if self.stub_texts:
            warnings.append(
                f"{len(self.stub_texts):,} document(s) have only boilerplate, such as "
                f"{_select_example(Counter(self.stub_texts.values()))}, and so no events: "
                f"{format_ids(self.stub_texts)}."
            )
        if self.placeholder_texts:
            warnings.append(
                f"{len(self.placeholder_texts):,} document(s) with unrelated titles have one text, such as "
                f"{_select_example(Counter(self.placeholder_texts.values()))}, and so no events: "
                f"{format_ids(self.placeholder_texts)}."
            )
        if self.languages:
            codes = ", ".join(sorted(set(self.languages.values())))
            warnings.append(
                f"{len(self.languages):,} document(s) are not English (detected: {codes}), and so have no events: "
                f"{format_ids(self.languages)}."
            )
        return warnings


def filter_content(documents: Sequence[Document], raw_ids: Set[str]) -> FilteredContent:
    """Remove what is not English news from `documents`. The result does not depend on their ids or order.

    Args:
        documents: Documents with split sentences, including exact copies. All are evidence of repetition.
        raw_ids: The ids of the documents that may be changed. One with a `discourse` is only checked for language.

    Returns:
        The documents and the warnings. An excluded sentence is removed from `sentences` and overwritten with spaces in
        `text`, so offsets stay valid. A stub or a non-English document is omitted.
    """
    if not raw_ids:
        return FilteredContent(list(documents), [])
    copies_by_article = _group_copies(documents)
    repeated_indices = find_repeated_sentences(list(copies_by_article))
    exclusions = _Exclusions()
    filtered: dict[str, Document | None] = {}
    for article, copies in copies_by_article.items():
        indices = repeated_indices[article] | article.cue_indices
        is_stub = len(indices) == len(article.sentences) or is_only_markup(copies[0].text)
        has_cue = 2 * len(article.cue_indices) >= len(article.sentences)
        has_unrelated_titles = is_placeholder(copies, has_cue)
        for document in (copy for copy in copies if copy.id in raw_ids):
            filtered[document.id] = None
            if document.discourse is not None:
                filtered[document.id] = _filter_document(document, set(), exclusions)
            elif has_unrelated_titles:
                exclusions.placeholder_texts[document.id] = document.text
            elif is_stub:
                exclusions.stub_texts[document.id] = document.text
            else:
                filtered[document.id] = _filter_document(document, indices, exclusions)
    results = (filtered.get(document.id, document) for document in documents)
    return FilteredContent([document for document in results if document is not None], exclusions.build_warnings())


def _group_copies(documents: Sequence[Document]) -> dict[ArticleText, list[Document]]:
    """Group exact copies, so that they count once as evidence and get the same result."""
    groups: defaultdict[tuple[str, tuple[Span, ...]], list[Document]] = defaultdict(list)
    for document in documents:
        groups[document.text, tuple(document.sentences)].append(document)
    copies_by_article = {}
    for copies in groups.values():
        sentences = extract_sentences(copies[0])
        titles = sorted({document.title for document in copies if document.title})
        date = min((document.date for document in copies if document.date), default=None)
        copies_by_article[ArticleText(sentences, titles, date, find_cue_sentences(sentences))] = copies
    return copies_by_article


def _filter_document(document: Document, indices: Set[int], exclusions: _Exclusions) -> Document | None:
    """Return `document` without the sentences at `indices`, or None if the others are not English."""
    spans = [span for index, span in enumerate(document.sentences) if index not in indices]
    language = detect_language(" ".join(document.text[start:end] for start, end in spans))
    if language != ENGLISH:
        exclusions.languages[document.id] = language
        return None
    if not indices:
        return document
    pieces: list[str] = []
    offset = 0
    for start, end in (document.sentences[index] for index in sorted(indices)):
        exclusions.sentence_counts[document.text[start:end]] += 1
        pieces += [document.text[offset:start], " " * (end - start)]
        offset = end
    exclusions.trimmed_ids.append(document.id)
    return replace(document, text="".join(pieces) + document.text[offset:], sentences=spans)


def _select_example(text_counts: Counter[str]) -> str:
    """Return the most frequent text, formatted for a warning. A sentence is preferred to a label such as "Share"."""
    return format_example(max(text_counts, key=lambda text: (text.count(" ") > 2, text_counts[text], len(text), text)))
