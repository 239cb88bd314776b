import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context

import pytest

from cdecr.runtime.parallel import LOCAL_EXECUTOR
from cdecr.runtime.warning_log import collect_warnings

logger = logging.getLogger("cdecr.example")


def warn_without_collector(message):
    Context().run(logger.warning, message)


def test_collects_only_package_warnings():
    with collect_warnings() as messages:
        logger.warning("Skipped %d files.", 2)
        logger.info("Below the warning level.")
        logging.getLogger("another_package").warning("Not from cdecr.")
    logger.warning("After the block.")
    assert messages == ["Skipped 2 files."]


def test_innermost_collector_receives_message():
    with collect_warnings() as outer_messages:
        logger.warning("before")
        with collect_warnings() as inner_messages:
            logger.warning("inside")
        logger.warning("after")
    assert inner_messages == ["inside"]
    assert outer_messages == ["before", "after"]


def test_concurrent_threads_collect_separately():
    barrier = threading.Barrier(2, timeout=30)

    def collect_message(message):
        with collect_warnings() as messages:
            barrier.wait()
            logger.warning(message)
            barrier.wait()
        return messages

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(collect_message, "ab")) == [["a"], ["b"]]


def test_collects_warnings_of_local_tasks():
    with collect_warnings() as messages:
        list(LOCAL_EXECUTOR.map(lambda _, message: logger.warning(message), None, "abc", 3, ""))
    assert sorted(messages) == ["a", "b", "c"]


@pytest.mark.parametrize("has_root_handler", [False, True])
def test_only_uncollected_messages_are_printed(has_root_handler, monkeypatch, capsys):
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler()] if has_root_handler else [])
    with collect_warnings():
        logger.warning("collected")
        warn_without_collector("other context")
    logger.warning("after")
    assert capsys.readouterr().err.splitlines() == ["other context", "after"]


def test_package_handler_is_not_repeated_by_last_resort(monkeypatch, capsys):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.getLogger("cdecr"), "handlers", [logging.StreamHandler()])
    with collect_warnings():
        warn_without_collector("other context")
    assert capsys.readouterr().err.splitlines() == ["other context"]


def test_collects_when_application_logs_only_errors(caplog):
    caplog.set_level(logging.ERROR)
    caplog.handler.setLevel(logging.NOTSET)
    with collect_warnings() as messages:
        logger.warning("collected")
        warn_without_collector("below the root level")
    assert messages == ["collected"]
    assert caplog.messages == []


def test_exception_restores_logger_settings():
    package_logger = logging.getLogger("cdecr")
    with pytest.raises(KeyError), collect_warnings():
        raise KeyError
    assert package_logger.handlers == []
    assert package_logger.propagate
    assert package_logger.level == logging.NOTSET
