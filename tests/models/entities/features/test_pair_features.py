import pytest

from tests.models.entities.helpers import extract_features


def test_features_of_small_document(make_tiny_encoder):
    text = '[The World Health Organization] met [Ann Roe].\n\n"[I] like [it]," [Roe] said. [The WHO] thanked [her].'
    mention_features, pairs = extract_features(text, make_tiny_encoder(), speakers=[0, 0, 1])
    assert len(pairs) == 21
    assert mention_features.is_quoted.tolist() == [0, 0, 1, 1, 0, 0, 0]
    assert pairs.index[pairs.acronym_match > 0].tolist() == [(0, 5)]

    columns = [f"{unit}_distance" for unit in ("mention", "sentence", "paragraph", "quote", "turn")] + ["speaker_match"]
    assert pairs.loc[(1, 4), columns].tolist() == [3, 1, 1, 2, 0, 2]
    assert pairs.loc[(4, 6), columns].tolist() == [2, 1, 0, 0, 1, 1]

    name_pair = pairs.loc[1, 4]  # "Ann Roe" and "Roe"
    assert (name_pair.same_head, name_pair.same_text, name_pair.antecedent_has_head) == (1, 0, 1)
    assert name_pair.anaphor_name_overlap == pytest.approx(1)
    assert 0.4 < name_pair.antecedent_name_overlap < 0.7


def test_repeats_between_count_equal_surface_forms(make_tiny_encoder):
    _, pairs = extract_features("[He] saw [Ann], and [his] dog saw [him] and [her].", make_tiny_encoder())
    repeats = pairs.loc[[(0, 2), (0, 3), (0, 4), (1, 3)], ["antecedent_repeats_between", "anaphor_repeats_between"]]
    assert repeats.to_numpy().tolist() == [[0, 0], [1, 1], [2, 0], [0, 1]]
