"""The public input model: the user's documents, as `Resolver.resolve` takes them."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from cdecr.data.dates import parse_date
from cdecr.data.document import DiscourseAnnotation, Document, DocumentMention, Span
from cdecr.data.sentence_splitting import split_sentences

MAX_CHARACTERS = 2_000_000
MAX_NESTING = 100  # of mentions over one character, and of lists and objects in a cell

_SURROGATE = re.compile("[\ud800-\udfff]")

Kind = Literal["event", "entity"]


class Mention(BaseModel, frozen=True):
    """The code points from `start` to `end` (exclusive) of an article's text.

    A discontinuous mention also lists the spans of its `parts`. `head_span` is the span of its syntactic head.
    """

    id: str
    start: int
    end: int
    kind: Kind = "event"
    cluster: str | None = None
    parts: list[Span] | None = None
    head_span: Span | None = None

    @classmethod
    def from_spans(cls, mention_id: str, spans: Iterable[Span], text: str, kind: Kind, cluster: str | None) -> Self:
        """Return the mention that covers `spans` of `text`. Spans with only whitespace between them form one part."""
        parts: list[Span] = []
        for start, end in sorted(spans):
            if parts and not text[parts[-1][1] : start].strip():
                part_start, part_end = parts[-1]
                parts[-1] = (part_start, max(end, part_end))
            else:
                parts.append((start, end))
        return cls(
            id=mention_id,
            start=parts[0][0],
            end=parts[-1][1],
            kind=kind,
            cluster=cluster,
            parts=parts if len(parts) > 1 else None,
        )

    @property
    def spans(self) -> list[Span]:
        """The span of each part. A continuous mention has one."""
        return self.parts or [(self.start, self.end)]


class SentenceAnnotation(BaseModel, frozen=True, extra="forbid"):
    """The data of a CoNLL-U sentence that its text and tokens do not determine, and that an export must reproduce.

    Attributes:
        id: The `sent_id`.
        empty_nodes: For each empty node, the number of words before it in the sentence, and its form.
        words: The form and span of each word of the multiword tokens that are not the concatenation of their words.
    """

    id: str | None = None
    empty_nodes: list[tuple[int, str]] = []
    words: list[tuple[str, Span]] = []


class Article(BaseModel, frozen=True, extra="forbid", hide_input_in_errors=True):
    """One input document.

    Attributes:
        source: The outlet. If it is None or empty, `sources.find_sources` detects one in `columns`.
        mentions: If None, events are detected. A list, even an empty one, is used as it is.
        token_spans: The spans of the tokens of each sentence.
        sentence_annotations: One item for each sentence of `token_spans`.
        discourse_tree: EDUs, or EDUs and their tree, which replace the predicted ones.
        columns: The user's other values, which are copied to the result.
        has_generated_id: Whether `id` is only a position in the input, and so may recur in another input.
    """

    id: str
    text: str
    title: str | None = None
    date: datetime.date | None = None
    source: str | None = None
    mentions: list[Mention] | None = None
    token_spans: list[list[Span]] | None = None
    sentence_annotations: list[SentenceAnnotation] | None = None
    discourse_tree: DiscourseAnnotation | None = None
    columns: dict[str, object] = {}
    has_generated_id: bool = Field(default=False, exclude=True)

    @field_validator("date", mode="before")
    @classmethod
    def _parse_date(cls, value: object) -> datetime.date | None:
        return parse_date(value)

    @model_validator(mode="after")
    def _validate(self) -> Self:
        if len(self.text) > MAX_CHARACTERS:
            raise ValueError(f"the text has {len(self.text):,} characters, and the limit is {MAX_CHARACTERS:,}")
        for description, value in self._iterate_values():
            _validate_value(description, value)
        _validate_mentions(self.mentions or [], self.text)
        if self.token_spans is not None:
            tokens = [*sentence for sentence in self.token_spans]
            if not (all(self.token_spans) and _is_segmentation(tokens, self.text)):
                raise ValueError("token_spans must list each sentence's tokens in order, and cover all but whitespace")
        if self.sentence_annotations is not None and len(self.sentence_annotations) != len(self.token_spans or ()):
            raise ValueError("sentence_annotations must have one item for each sentence of token_spans")
        if self.discourse_tree is not None:
            self.discourse_tree.validate()
            if not _is_segmentation(self.discourse_tree.get_edu_spans(self.text), self.text):
                raise ValueError("the starts of discourse_tree must ascend from the first word, with no blank EDU")
        return self

    def _iterate_values(self) -> Iterator[tuple[str, object]]:
        """Yield each free-form value, after its description for error messages."""
        yield "the id", self.id
        yield "the text", self.text
        yield "the title", self.title
        yield "the source", self.source
        for mention in self.mentions or ():
            yield "a mention", mention.id + (mention.cluster or "")
        for sentence in self.sentence_annotations or ():
            forms = [form for _, form in sentence.empty_nodes] + [form for form, _ in sentence.words]
            yield "sentence_annotations", "".join([sentence.id or "", *forms])
        for name, cell in self.columns.items():
            yield f"column {name!a}", cell
            yield f"column {name!a}", name

    @property
    def needs_tree(self) -> bool:
        """Whether the article has text but no complete discourse tree."""
        return bool(self.text.strip()) and (self.discourse_tree is None or self.discourse_tree.tree is None)

    def get_columns(self) -> dict[str, object]:
        """Return `columns` with `source`, if that is set. Another value of that name gets the prefix `input_`."""
        if self.source is None:
            return self.columns
        columns = dict(self.columns)
        if columns.get("source") not in (None, self.source):
            new_name = "input_source"
            while new_name in columns:
                new_name = f"input_{new_name}"
            columns[new_name] = columns["source"]
        return columns | {"source": self.source}

    def get_mentions(self, kind: Kind) -> list[Mention]:
        """Return the input mentions of `kind`."""
        return [mention for mention in self.mentions or () if mention.kind == kind]

    def get_sentence_spans(self) -> list[Span]:
        """Return the sentences of `token_spans`, or else those of the sentence splitter."""
        if self.token_spans:
            return [(tokens[0][0], tokens[-1][1]) for tokens in self.token_spans]
        return split_sentences(self.text)

    def to_document(self, kind: Kind = "event", sentences: Sequence[Span] | None = None) -> Document:
        """Return a document with the mentions of `kind`. Models need `text_normalization.build_document` instead.

        `sentences` defaults to `get_sentence_spans()`. A sentence that starts within an EDU of `discourse_tree` is
        merged with the previous one.
        """
        mentions = [
            DocumentMention(mention.id, mention.start, mention.end, mention.cluster)
            for mention in self.get_mentions(kind)
        ]
        sentences = sentences or self.get_sentence_spans()
        if self.discourse_tree is not None:
            edu_starts = {start for start, _ in self.discourse_tree.get_edu_spans(self.text)}
            sentence_starts = {start for start, _ in sentences if start in edu_starts}
            sentence_starts.add(min(edu_starts))
            sentences = DiscourseAnnotation(sorted(sentence_starts)).get_edu_spans(self.text)
        return Document(self.id, self.text, sentences, mentions, self.title, self.date, discourse=self.discourse_tree)


def _validate_value(description: str, value: object) -> None:
    if isinstance(value, str) and (surrogate := _SURROGATE.search(value)):
        raise ValueError(f"{description} has the lone surrogate {surrogate[0]!a} at offset {surrogate.start()}")
    if _is_nested_too_deeply(value):
        raise ValueError(f"{description} is nested more than {MAX_NESTING} deep, which is the limit")


def _validate_mentions(mentions: Sequence[Mention], text: str) -> None:
    for mention in mentions:
        _validate_mention_spans(mention, text)
    for mention_id, count in Counter(mention.id for mention in mentions).items():
        if count > 1:
            raise ValueError(f"{count} mentions have the id {mention_id!r}")
    depth_changes = [(mention.start, 1) for mention in mentions] + [(mention.end, -1) for mention in mentions]
    depth = 0
    for offset, change in sorted(depth_changes):
        depth += change
        if depth > MAX_NESTING:
            raise ValueError(f"more than {MAX_NESTING} mentions overlap at offset {offset}, which is the limit")


def _validate_mention_spans(mention: Mention, text: str) -> None:
    description = f"mention {mention.id!r} has start={mention.start}, end={mention.end}"
    if not 0 <= mention.start < mention.end <= len(text):
        raise ValueError(f"{description}; expected 0 <= start < end <= {len(text)} (the text length)")
    boundaries = [*span for span in mention.spans]
    is_ascending = all(previous < following for previous, following in pairwise(boundaries))
    if boundaries[0] != mention.start or boundaries[-1] != mention.end or not is_ascending:
        raise ValueError(f"{description}; its parts must be disjoint and in order, from that start to that end")
    if any(text[start:end].isspace() for start, end in mention.spans):
        raise ValueError(f"{description}, which is only whitespace")
    if mention.head_span and not mention.start <= mention.head_span[0] < mention.head_span[1] <= mention.end:
        raise ValueError(f"{description}; its head_span {mention.head_span} must be a non-empty span within those")


def _is_segmentation(spans: Sequence[Span], text: str) -> bool:
    """Return whether `spans` are in order, none is blank, and `text` has only whitespace outside them."""
    boundaries = [0, *(*span for span in spans), len(text)]
    for index, (start, end) in enumerate(pairwise(boundaries)):
        is_gap = index % 2 == 0
        is_blank = not text[start:end].strip()
        if start > end or is_blank != is_gap:
            return False
    return True


def _is_nested_too_deeply(value: object) -> bool:
    values = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in values if isinstance(item, Mapping | list)]
        if not containers:
            return False
        values = [*(container.values() if isinstance(container, Mapping) else container) for container in containers]
    return True
