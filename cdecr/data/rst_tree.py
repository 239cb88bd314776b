"""Binary RST trees over elementary discourse units (EDUs)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Node(NamedTuple):
    """An internal node over the EDUs from `start` to `end` (exclusive), whose right child starts at `split`."""

    start: int
    split: int
    end: int
    label: str  # nuclearity and relation, such as NS-elaboration-additional

    @property
    def nuclearity(self) -> str:
        """NS, SN or NN."""
        return self.label[:2]

    @property
    def relation(self) -> str:
        """The coarse relation, such as elaboration."""
        return get_coarse_label(self.label)[3:]


def get_coarse_label(label: str) -> str:
    """Return `label` without the subtype of its relation: NS-elaboration for NS-elaboration-additional."""
    if label.endswith("same-unit"):
        return label
    return "-".join(label.split("-")[:2])


@dataclass(frozen=True)
class Tree:
    """The split point and label of each internal node, in preorder. A tree over one EDU has no internal node."""

    splits: Sequence[int]
    labels: Sequence[str]

    def list_nodes(self) -> list[Node]:
        """Return the internal nodes in preorder."""
        return list(self.iterate_nodes())

    def iterate_nodes(self) -> Iterator[Node]:
        """Yield the internal nodes in preorder."""
        pending_spans = [(0, len(self.splits) + 1)]
        for split, label in zip(map(int, self.splits), self.labels, strict=True):
            start, end = pending_spans.pop()
            yield Node(start, split, end, label)
            if end - split > 1:
                pending_spans.append((split, end))
            if split - start > 1:
                pending_spans.append((start, split))
