import subprocess
import sys

from tests.helpers import ROOT

SCRIPT = """
import sys

import cdecr.models.events.clustering.grid_search
import cdecr.models.events.conflicts.table
import cdecr.models.events.lemma_baseline
from cdecr.models.events.mention_encoder.embedding_scores import CentroidEstimator
import numpy as np

CentroidEstimator(np.eye(2)).estimate_scores(0, [1])
assert "torch" not in sys.modules
"""


def test_clustering_conflicts_and_baseline_do_not_import_torch():
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=ROOT, check=True)
