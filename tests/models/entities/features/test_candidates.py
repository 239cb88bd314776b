import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdecr.models.entities.features import candidates
from cdecr.models.entities.features.mention_features import MENTION_FEATURE_DTYPES, DocumentMentions
from cdecr.models.entities.features.pair_features import PAIR_FEATURE_DTYPES
from tests.helpers import make_config, random_generators
from tests.models.entities.helpers import extract_features


@given(st.integers(1, 40), st.integers(1, 5), st.integers(0, 4), st.integers(1, 30), random_generators)
def test_candidate_pairs_match_brute_force(mention_count, nearest_count, similar_count, max_distance, rng):
    columns = {name: rng.integers(0, 12, mention_count) for name in ("surface_form_id", "head_word_id", "form")}
    table = pd.DataFrame(columns).assign(index_in_document=range(mention_count))
    mean_embeddings, head_embeddings = rng.normal(size=(2, mention_count, 3))
    is_pronoun = [1 <= form <= 8 for form in columns["form"]]

    def compute_similarity(antecedent, anaphor):
        similarity = mean_embeddings[antecedent] @ mean_embeddings[anaphor]
        similarity += head_embeddings[antecedent] @ head_embeddings[anaphor]
        if is_pronoun[anaphor] and not is_pronoun[antecedent]:
            similarity += candidates.NON_PRONOUN_BONUS
        return similarity - candidates.DISTANCE_PENALTY * (anaphor - antecedent)

    expected = []
    for anaphor in range(mention_count):
        antecedents = {index for index in range(anaphor) if anaphor - index <= nearest_count}
        similarities = {
            index: compute_similarity(index, anaphor)
            for index in range(anaphor)
            if nearest_count < anaphor - index <= max_distance
        }
        antecedents.update(sorted(similarities, key=similarities.get, reverse=True)[:similar_count])
        for name in ("surface_form_id", "head_word_id"):
            matches = [index for index in range(anaphor) if columns[name][index] == columns[name][anaphor]]
            antecedents.update(matches[-1:])
        expected += [(antecedent, anaphor) for antecedent in sorted(antecedents)]

    mentions = DocumentMentions(0, [], table, mean_embeddings, head_embeddings)
    config = make_config(
        "antecedents", nearest_count=nearest_count, similar_count=similar_count, max_mention_distance=max_distance
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(candidates, "ANAPHOR_BATCH_SIZE", 7)
        actual = candidates.select_candidate_pairs(mentions, config)
    assert list(zip(*actual, strict=True)) == expected


@pytest.mark.parametrize(("text", "pair_count"), [("No mention.", 0), ("[It] fell.", 0), ("[Ann] cut [her] hair.", 1)])
def test_tables_have_declared_columns_and_dtypes(make_tiny_encoder, text, pair_count):
    mention_features, pairs = extract_features(text, make_tiny_encoder())
    assert len(pairs) == pair_count
    assert list(mention_features.dtypes.items()) == list(MENTION_FEATURE_DTYPES.items())
    assert list(pairs.dtypes.items()) == list(PAIR_FEATURE_DTYPES.items())
    assert pairs.index.dtypes.tolist() == [np.int32, np.int32]
