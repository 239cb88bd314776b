"""What a result records about the ids of earlier runs, so that none is reused or lost."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cdecr.data.schemas import TEXT, Schema

# A row for each id that was merged in any earlier run. `current_id` is always an id of the current result.
ALIASES = Schema("aliases", {"kind": TEXT, "id": TEXT, "current_id": TEXT})


@dataclass(frozen=True)
class IdCounters:
    """The numbers in the ids that are taken, by id prefix, such as "e". A missing prefix counts as 0.

    Attributes:
        highest: The highest number of any id so far, including ids that were merged or removed since.
        inherited: The values of `highest` before the run that computed the result, which assigned the numbers above
            them. None for a result that was read from a directory or saved to one, whose ids are final.
    """

    highest: Mapping[str, int] = field(default_factory=dict)
    inherited: Mapping[str, int] | None = field(default_factory=dict)
