import subprocess
import sys

import numpy as np

from cdecr.runtime.hashing import compute_code_hash, compute_hash
from tests.helpers import ROOT


def test_hash_depends_on_part_boundaries_and_types():
    inputs = [
        ("ab", "c"),
        ("a", "bc"),
        (np.arange(2), np.arange(2, 3)),
        (np.arange(1), np.arange(1, 3)),
        (None,),
        ("None",),
    ]
    assert len({compute_hash(*parts) for parts in inputs}) == len(inputs)


def test_hash_covers_every_element_of_large_array():
    assert compute_hash(np.arange(2000)) != compute_hash(np.r_[:1000, 0, 1001:2000])


def test_code_hash_covers_whole_package():
    sources = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "cdecr").rglob("*.py"))]
    assert compute_code_hash.__wrapped__() == compute_hash(*sources)


def test_hashing_and_files_import_without_numerical_libraries():
    code = "import sys, cdecr.runtime.files, cdecr.runtime.hashing; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"numpy", "pandas", "torch"}.intersection(modules)
