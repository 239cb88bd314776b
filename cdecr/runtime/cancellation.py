"""Cooperative cancellation of parallel tasks: a task checks for it in each iteration of its tracked loops."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextvars import ContextVar

_CANCEL_EVENT: ContextVar[threading.Event | None] = ContextVar("cancel_event", default=None)


def run_cancellable[Item, Output](
    cancel_event: threading.Event, function: Callable[[Item], Output], item: Item
) -> Output:
    """Return `function(item)`, run as a task that setting `cancel_event` cancels."""
    token = _CANCEL_EVENT.set(cancel_event)
    try:
        return function(item)
    finally:
        _CANCEL_EVENT.reset(token)


def is_in_task() -> bool:
    """Return whether the caller runs within `run_cancellable`."""
    return _CANCEL_EVENT.get() is not None


def iterate_until_cancelled[Item](items: Iterable[Item]) -> Iterator[Item]:
    """Yield `items`, and raise `CancelledError` once the current task is cancelled."""
    cancel_event = _CANCEL_EVENT.get()
    for item in items:
        if cancel_event is not None and cancel_event.is_set():
            raise CancelledError
        yield item
