from cdecr.data.rst_tree import Tree
from cdecr.scoring.parseval import score_parseval, score_segmentation

GOLD = ([0, 10, 20, 30, 40], Tree([1, 2, 3, 4], ["NS-causal", "NN-joint", "NN-joint", "SN-context"]))


def test_parseval_counts_only_internal_nodes():
    predicted = (GOLD[0], Tree([1, 2, 4, 3], ["NS-causal", "NN-adversative", "NS-purpose", "SN-context"]))
    assert score_parseval([GOLD], [predicted]) == {"span": 75, "nuclearity": 50, "relation": 25, "full": 25}


def test_different_segmentations_match_by_character_span():
    predicted = ([0, 10, 25], Tree([1, 2], ["NS-causal", "NN-joint"]))
    assert score_segmentation([GOLD], [predicted]) == 50
    assert score_parseval([GOLD], [predicted])["full"] == 66.6667
