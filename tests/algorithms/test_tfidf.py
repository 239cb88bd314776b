from cdecr.algorithms.tfidf import compute_tfidf


def test_empty_term_lists_give_zero_rows():
    assert compute_tfidf([[], []]).toarray().tolist() == [[0], [0]]


def test_prior_upweights_rare_word_in_small_collection():
    common_weight, rare_weight = compute_tfidf([["people"] * 150 + ["zebra"] * 150] * 2).toarray()[0]
    assert rare_weight > 2 * common_weight
