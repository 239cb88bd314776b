import io
import sys

from cdecr.runtime import progress


class NotebookStream(io.StringIO):
    """Like the standard error of a Jupyter kernel, which is not a terminal."""

    __module__ = "ipykernel.iostream"


def test_notebook_bars_overwrite_one_line(monkeypatch):
    stream = NotebookStream()
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setattr(progress, "TERMINAL_INTERVAL_SECONDS", 0)
    for _ in progress.track_progress(range(3), "Outer"):
        list(progress.track_progress(range(2), "Inner"))
    output = stream.getvalue()
    assert "2/3" in output
    assert "1/2" in output
    assert "\n" not in output
    assert "\x1b" not in output
