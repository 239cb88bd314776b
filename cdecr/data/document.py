"""The internal representation of a document, with its gold annotations if it comes from a corpus."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from cdecr.data.rst_tree import Tree

Span = tuple[int, int]  # the start and the exclusive end, in code points
SPLITS = ("train", "dev", "test")

_LABEL = re.compile(r"(NS|SN|NN)-(?!span\Z)\S+")


@dataclass(frozen=True)
class DocumentMention:
    """The code points from `start` to `end` (exclusive) of a document's text, with their gold `cluster` and `type`."""

    id: str
    start: int
    end: int
    cluster: str | None = None
    type: str | None = None


@dataclass(frozen=True)
class DiscourseAnnotation:
    """The start offset of each EDU of a text and, unless only the EDUs are known, the nodes of their `Tree`."""

    starts: list[int]
    splits: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    @classmethod
    def from_tree(cls, starts: Sequence[int], tree: Tree | None) -> DiscourseAnnotation:
        """Return the annotation of the EDUs at `starts`. Without `tree`, it is only a segmentation."""
        edu_starts = [int(start) for start in starts]
        if tree is None:
            return cls(edu_starts)
        return cls(edu_starts, [int(split) for split in tree.splits], list(tree.labels))

    @property
    def tree(self) -> Tree | None:
        """The tree, or None if only the EDUs are known."""
        if len(self.splits) != len(self.starts) - 1:
            return None
        return Tree(self.splits, self.labels)

    def get_edu_spans(self, text: str) -> list[Span]:
        """Return the span of each EDU in `text`, without its surrounding whitespace."""
        spans = []
        for start, end in pairwise([*self.starts, len(text)]):
            edu_text = text[start:end]
            indentation = len(edu_text) - len(edu_text.lstrip())
            spans.append((start + indentation, start + len(edu_text.rstrip())))
        return spans

    def validate(self) -> None:
        """Raise `ValueError` unless `splits` and `labels` are empty, or describe a binary tree over `starts`."""
        node_count = len(self.splits)
        has_valid_lengths = node_count == len(self.labels) and node_count in (0, len(self.starts) - 1)
        if not (self.starts and has_valid_lengths and all(map(_LABEL.fullmatch, self.labels))):
            raise ValueError("discourse_tree needs starts and, for each but one, a split and a label like NS-purpose")
        for node in Tree(self.splits, self.labels).iterate_nodes():
            if not node.start < node.split < node.end:
                raise ValueError(
                    f"discourse_tree has the split {node.split}; expected {node.start} < split < {node.end} "
                    "(the EDU range of its node)"
                )


@dataclass(frozen=True)
class Document:
    """A text with its sentences and mentions.

    Attributes:
        annotated_spans: The spans in which every event is annotated, or None if that is the whole text.
        discourse: The user's EDUs or tree, which replace those of the segmenter and the parser.
        topic: The gold topic.
        entities: The gold entity mentions, in a corpus whose `mentions` are events.
        group: The groups of a split are resolved as separate collections.
        needs_detection: Whether `mentions` labels only the events that articles share, and so is not an input.
        speakers: In an entity corpus, the speaker of each sentence.
        gold_tree: The tree for training and scoring. Unlike `discourse`, it is never an input of a prediction.
    """

    id: str
    text: str
    sentences: Sequence[Span]
    mentions: Sequence[DocumentMention] = ()
    title: str | None = None
    date: datetime.date | None = None
    annotated_spans: Sequence[Span] | None = None
    discourse: DiscourseAnnotation | None = None
    topic: str | None = None
    entities: Sequence[DocumentMention] = ()
    group: str = ""
    needs_detection: bool = False
    speakers: Sequence[str | None] = ()
    gold_tree: DiscourseAnnotation | None = None
