"""Segmentation F1 and the original Parseval (Morey et al. 2017), micro-averaged, in percent."""

from collections.abc import Hashable, Sequence, Set

import pandas as pd

from cdecr.data.rst_tree import Tree

type Parse = tuple[Sequence[int], Tree]  # the start offset of each EDU of a document, and the tree over the EDUs

# The attributes of a node that each measure compares, besides its span.
_MEASURES = {"span": (), "nuclearity": ("nuclearity",), "relation": ("relation",), "full": ("nuclearity", "relation")}


def build_parses(edus: pd.DataFrame, trees: pd.DataFrame) -> list[Parse]:
    """Return the parse of each document of the table `edus`. `trees` has one row for each document, in order."""
    edu_starts = edus.groupby("doc_index").start.agg(list)
    return list(zip(edu_starts, map(Tree, trees.splits, trees.labels, strict=True), strict=True))


def score_segmentation(gold: Sequence[Parse], predicted: Sequence[Parse]) -> float:
    """Return the F1 of the EDU starts of `predicted` against `gold`. The start of a sentence counts too."""
    return _compute_f1(_collect_edu_starts(gold), _collect_edu_starts(predicted))


def score_parseval(gold: Sequence[Parse], predicted: Sequence[Parse]) -> dict[str, float]:
    """Return each measure's F1 of `predicted` against `gold`. Internal nodes, with the root, match by their text."""
    return {
        measure: _compute_f1(_collect_constituents(gold, attributes), _collect_constituents(predicted, attributes))
        for measure, attributes in _MEASURES.items()
    }


def _collect_edu_starts(parses: Sequence[Parse]) -> set[Hashable]:
    return {(doc_index, start) for doc_index, (edu_starts, _) in enumerate(parses) for start in edu_starts}


def _collect_constituents(parses: Sequence[Parse], attributes: Sequence[str]) -> set[Hashable]:
    constituents: set[Hashable] = set()
    for doc_index, (edu_starts, tree) in enumerate(parses):
        boundaries = [*edu_starts, None]
        for node in tree.list_nodes():
            labels = [getattr(node, attribute) for attribute in attributes]
            constituents.add((doc_index, boundaries[node.start], boundaries[node.end], *labels))
    return constituents


def _compute_f1(gold: Set[Hashable], predicted: Set[Hashable]) -> float:
    return round(200 * len(gold & predicted) / max(len(gold) + len(predicted), 1), 4)
