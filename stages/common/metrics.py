"""The metrics file of a corpus of events or entities."""

from collections.abc import Mapping
from typing import Any

from cdecr.runtime.files import write_json
from stages.common.context import StageContext


def write_metrics(context: StageContext, metrics: Mapping[str, Any]) -> None:
    """Write `metrics`, which has the headline scores under `dev` and `test`, and print their CoNLL F1."""
    write_json(context.metrics_path, metrics)
    dev_f1 = metrics["dev"]["conll"]
    test_f1 = metrics["test"]["conll"]
    print(f"CoNLL F1: {dev_f1:.2f} on dev, {test_f1:.2f} on test. See {context.metrics_path}.")
