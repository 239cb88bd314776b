"""The date of an event, by a vote of its dated mentions."""

from collections import Counter
from collections.abc import Iterable

from cdecr.models.events.dates.intervals import DateInterval

MIN_AGREEMENT = 2 / 3  # the fraction of the votes that must overlap the selected interval
MIN_DOMINANT_AGREEMENT = 1 / 2  # the same for an interval that has twice the votes of each disjoint one


def select_interval(votes: Iterable[DateInterval]) -> DateInterval | None:
    """Return the one of `votes` with the most support, or None if they disagree. Their order has no effect.

    A vote supports each interval that it contains, so "in May" supports "May 25". An interval is rejected if a
    disjoint one has as much support, or if less than `MIN_AGREEMENT` of the votes overlap it. Scattered wrong
    votes are common in a large event, so `MIN_DOMINANT_AGREEMENT` applies if they do not agree among themselves.
    """
    counts = Counter(votes)
    supports = {
        candidate: sum(count for vote, count in counts.items() if vote.contains(candidate)) for candidate in counts
    }
    for candidate in sorted(counts, key=lambda interval: (-supports[interval], interval)):
        rivals = [vote for vote in counts if not vote.overlaps(candidate)]
        agreement_count = counts.total() - sum(counts[rival] for rival in rivals)
        is_leading = all(supports[rival] < supports[candidate] for rival in rivals)
        is_dominant = all(2 * counts[rival] <= counts[candidate] for rival in rivals)
        min_agreement = MIN_DOMINANT_AGREEMENT if is_dominant else MIN_AGREEMENT
        if is_leading and agreement_count >= min_agreement * counts.total():
            return candidate
    return None
