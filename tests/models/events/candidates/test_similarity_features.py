import numpy as np
import pytest

from cdecr.data.collection import Collection
from tests.helpers import make_document
from tests.models.events.helpers import extract_all_pair_features


def extract_features(*texts):
    documents = [make_document(text, str(index)) for index, text in enumerate(texts)]
    return extract_all_pair_features(Collection.from_documents(documents))


def test_feature_values():
    features = extract_features("Lee [shot] twice. It rained. The [shootings] [ended].")
    assert features.same_lemma.tolist() == [1, 0, 0]
    assert features.same_sentence.tolist() == [0, 0, 1]
    assert features.sentence_distance.tolist() == pytest.approx(np.log([3, 3, 1]))
    assert features.other_lemma_cooccurrence_max.tolist() == [0, 1, 1]
    assert features.lemma_sentence_cooccurrence.tolist() == pytest.approx(np.log([1, 2, 2]))


@pytest.mark.parametrize(
    ("other_text", "expected_agreement", "expected_missing_weight"),
    [
        ("Built in 1950, the Karvel mill fell in the 1987 [quake].", 1, 0),
        ("A [quake] hit in 1990.", -1, 1),
        ("A [quake].", 0, 1),
    ],
)
def test_nearest_year_and_names_are_compared(other_text, expected_agreement, expected_missing_weight):
    [pair] = extract_features("After the [1987 Karvel quake].", other_text).itertuples()
    assert pair.year_agrees == expected_agreement
    assert pair.trigger_names_missing_max == pytest.approx(expected_missing_weight, abs=1e-6)


def test_count_features_are_bounded_in_long_documents():
    maxima = extract_features("It [rose] and [fell]. " * 40).max()
    longer_maxima = extract_features("It [rose] and [fell]. " * 80).max()
    is_count = maxima.index.str.contains("lemma|sentence_index|distance|mention_count")
    assert maxima[is_count].tolist() == pytest.approx(longer_maxima[is_count].tolist())
