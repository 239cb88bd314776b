"""Must-link and cannot-link constraints on a sequence of merges."""

from collections.abc import Iterable, Sequence


class LinkConstraints:
    """Disjoint sets of items that never have both items of a cannot-link pair, unless must-link pairs connect them.

    The must-link pairs are united from the start. So a merge is also refused if it would violate a cannot-link pair
    only together with them, and they can always be applied after the last merge.
    """

    def __init__(self, must_link_pairs: Iterable[Sequence[int]], cannot_link_pairs: Iterable[Sequence[int]]) -> None:
        self._parents: dict[int, int] = {}  # a root has no entry
        self._pair_indices: dict[int, set[int]] = {}  # by root: the cannot-link pairs that have an item in its set
        for first_item, second_item in must_link_pairs:
            self.try_merge(first_item, second_item)
        for pair_index, pair in enumerate(cannot_link_pairs):
            for item in pair:
                self._pair_indices.setdefault(self._find_root(item), set()).add(pair_index)

    def try_merge(self, first_item: int, second_item: int) -> bool:
        """Unite the sets of `first_item` and `second_item` and return True, or return False if that is forbidden."""
        target = self._find_root(first_item)
        source = self._find_root(second_item)
        if target == source:
            return True
        if source in self._pair_indices:
            target_pair_indices = self._pair_indices.setdefault(target, set())
            if not target_pair_indices.isdisjoint(self._pair_indices[source]):
                return False
            target_pair_indices |= self._pair_indices.pop(source)
        self._parents[source] = target
        return True

    def _find_root(self, item: int) -> int:
        path = []
        while item in self._parents:
            path.append(item)
            item = self._parents[item]
        self._parents.update(dict.fromkeys(path, item))
        return item
