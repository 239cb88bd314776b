from cdecr.data.collection import Collection
from cdecr.data.labels import build_annotated_span_table
from cdecr.scoring.mention_detection import score_detection
from tests.helpers import make_document


def test_score_detection_counts_exact_matches_in_annotated_spans():
    key = make_document("It [ran aground] and [sank]. Crews came.", annotated_spans=[(0, 24)])
    response = make_document("It [ran] [aground] [and] [sank]. Crews [came].")
    key_mentions = Collection.from_documents([key]).mentions
    response_mentions = Collection.from_documents([response]).mentions
    score = score_detection(key_mentions, response_mentions, build_annotated_span_table([key]))
    assert (score.precision, score.recall) == (0.25, 0.5)
