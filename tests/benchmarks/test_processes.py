import sys

from benchmarks.processes import measure_command


def test_peak_memory_excludes_parent_process():
    assert 0.1 <= measure_command(sys.executable, "-c", "b'x' * 10**8").gigabytes < 0.2
