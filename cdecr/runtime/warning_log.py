"""Collecting the warnings that `cdecr.*` loggers emit, separately for each context."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_PACKAGE_LOGGER = logging.getLogger("cdecr")
_MESSAGES: ContextVar[list[str] | None] = ContextVar("warning_messages", default=None)


class _CollectingHandler(logging.Handler):
    """Intercepts the package's records while any context collects warnings.

    A logger's `level` and `propagate` are global. So this handler turns propagation off, and itself forwards each
    record that is not collected to the handlers that would have received it.
    """

    def __init__(self) -> None:
        super().__init__()
        self._install_lock = threading.Lock()
        self._collector_count = 0
        self._saved_level = logging.NOTSET
        self._saved_propagate = True

    @contextmanager
    def install(self) -> Iterator[None]:
        """Keep the handler on the package's logger. The last block to exit restores the logger's settings."""
        with self._install_lock:
            if self._collector_count == 0:
                self._saved_level = _PACKAGE_LOGGER.level
                self._saved_propagate = _PACKAGE_LOGGER.propagate
                _PACKAGE_LOGGER.addHandler(self)
                _PACKAGE_LOGGER.propagate = False
                # An application that logs only errors must still get the warnings in `Result.notes`.
                _PACKAGE_LOGGER.setLevel(min(_PACKAGE_LOGGER.getEffectiveLevel(), logging.WARNING))
            self._collector_count += 1
        try:
            yield
        finally:
            with self._install_lock:
                self._collector_count -= 1
                if self._collector_count == 0:
                    _PACKAGE_LOGGER.setLevel(self._saved_level)
                    _PACKAGE_LOGGER.propagate = self._saved_propagate
                    _PACKAGE_LOGGER.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        messages = _MESSAGES.get()
        if messages is not None and record.levelno >= logging.WARNING:
            messages.append(record.getMessage())
        elif self._should_forward(record):
            logging.root.callHandlers(record)

    def _should_forward(self, record: logging.LogRecord) -> bool:
        is_enabled = record.levelno >= (self._saved_level or logging.root.level)
        # Without root handlers, forwarding reaches `logging.lastResort`, which must not repeat another handler.
        would_repeat = not logging.root.handlers and len(_PACKAGE_LOGGER.handlers) > 1
        return self._saved_propagate and is_enabled and not would_repeat


_HANDLER = _CollectingHandler()


@contextmanager
def collect_warnings() -> Iterator[list[str]]:
    """Yield a list that receives the message of each warning that a `cdecr.*` logger emits in the current context.

    Other threads have their own contexts, except those of a local `TaskExecutor`. If blocks are nested, only the
    innermost receives a message. A collected message reaches neither the root logger nor standard error.
    """
    messages: list[str] = []
    token = _MESSAGES.set(messages)
    try:
        with _HANDLER.install():
            yield messages
    finally:
        _MESSAGES.reset(token)
