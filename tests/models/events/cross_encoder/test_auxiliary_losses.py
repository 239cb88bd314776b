from collections import defaultdict

import pytest

from tests.models.events.cross_encoder.helpers import make_auxiliary_labels, make_inputs, make_passages


@pytest.mark.parametrize("max_tokens", [48, 512])
def test_entity_spans_match_sequence_tokens(encoder, max_tokens):
    passages = make_passages(encoder, max_tokens=max_tokens)
    labels = make_auxiliary_labels(passages)
    _, sequences = make_inputs(passages)
    cluster_texts = defaultdict(set)
    for sequence in sequences:
        for start, end, cluster_id in labels.get_entities(sequence):
            cluster_texts[cluster_id].add(encoder.tokenizer.decode(sequence.token_ids[start:end]).strip())
    # Only the entities of event sentences are in a passage.
    assert sorted(map(sorted, cluster_texts.values())) == [["Crews", "Divers"], ["ferry", "wreck"]]
