"""Mention ids for formats that have none."""

from collections.abc import Iterable

from cdecr.data.article import Mention


def assign_mention_ids(mentions: Iterable[Mention]) -> list[Mention]:
    """Sort `mentions` by start offset, outer before inner, and give them the ids m1, m2, ..."""
    sorted_mentions = sorted(mentions, key=lambda mention: (mention.start, -mention.end))
    return [mention.model_copy(update={"id": f"m{position}"}) for position, mention in enumerate(sorted_mentions, 1)]
