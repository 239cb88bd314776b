import pytest

from benchmarks.event_dates import parse_label, score_intervals


def test_score_intervals():
    predicted_labels = {0: "May 2031", 1: "9 May 2031", 2: "9 May 2031", 3: "2031", 9: "2031"}
    gold_labels = {0: "9 May 2031", 1: "2030-2031", 2: "05/10/2031", 3: "UNKNOWN", 4: "2031"}
    predicted = {index: parse_label(label) for index, label in predicted_labels.items()}
    gold = {index: parse_label(label) for index, label in gold_labels.items()}
    assert score_intervals(predicted, gold) == {
        "given": 4,
        "compared": 3,
        "matched": 2,
        "match_percent": 66.67,
        "match_percent_of_given": 50,
        "coverage_percent": 75,
        "compared_days": 1,
        "same_day_percent": 0,
        "within_one_day_percent": 100,
    }


def test_parse_label_rejects_date_without_year():
    with pytest.raises(ValueError, match="argT='9 May'"):
        parse_label("9 May")
