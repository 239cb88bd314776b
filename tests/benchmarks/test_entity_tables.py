import pytest

from benchmarks.entity_tables import METRIC_LABELS, format_markdown_table, summarize_runs


def make_runs(*f1_scores):
    return [{split: dict.fromkeys(METRIC_LABELS, f1) for split in ("dev", "test")} for f1 in f1_scores]


def test_summary_has_mean_deviation_and_one_tailed_t_test():
    """All rows have variance 2.5, so a gain of 2 gives t = 2 with 8 degrees of freedom."""
    summary = summarize_runs(
        {"Baseline": make_runs(1, 2, 3, 4, 5), "+ type": make_runs(3, 4, 5, 6, 7), "- d_s": make_runs(-1, 0, 1, 2, 3)}
    )
    cell = summary["+ type"]["test"]["conll"]
    assert [cell[key] for key in ("mean", "spread", "gain", "p")] == pytest.approx([5, 2.5**0.5, 2, 0.0403], abs=1e-4)
    assert summary["- d_s"]["dev"]["muc"]["p"] == pytest.approx(1 - 0.0403, abs=1e-4)
    assert format_markdown_table(summary, "test").splitlines()[3].endswith("| 5.00 ± 1.58 | +2.00 | 0.040 |")
