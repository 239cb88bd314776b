"""Progress bars on standard error."""

import sys
from collections.abc import Iterable

lazy from tqdm import tqdm

from cdecr.runtime.cancellation import is_in_task, iterate_until_cancelled

DELAY_SECONDS = 2
TERMINAL_INTERVAL_SECONDS = 0.2
LOG_INTERVAL_SECONDS = 30
NOTEBOOK_COLUMNS = 100


def track_progress[Item](items: Iterable[Item], description: str | None, total: int | None = None) -> Iterable[Item]:
    """Iterate over `items`, and show a progress bar after `DELAY_SECONDS`.

    Within a parallel task there is no bar, and each iteration checks for cancellation instead.

    Args:
        items: The items of the loop.
        description: The label of the bar. `None` disables the bar.
        total: The number of items, if `items` has no length.
    """
    if is_in_task():
        return iterate_until_cancelled(items)
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel.")
    interval = TERMINAL_INTERVAL_SECONDS if is_notebook or sys.stderr.isatty() else LOG_INTERVAL_SECONDS
    return tqdm(
        items,
        description,
        total,
        disable=not description,
        delay=DELAY_SECONDS,
        mininterval=interval,
        maxinterval=2 * interval + 10,
        # A notebook handles a carriage return but cannot move the cursor up, so all bars overwrite one line.
        position=0 if is_notebook else None,
        ncols=NOTEBOOK_COLUMNS if is_notebook else None,
        leave=not is_notebook,
    )
