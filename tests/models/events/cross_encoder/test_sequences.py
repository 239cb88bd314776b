import numpy as np
import pytest

from cdecr.data.schemas import PAIR_COLUMNS
from tests.models.events.cross_encoder.helpers import COLLECTION, make_inputs, make_passages


@pytest.mark.parametrize("context", ["event-sentences", "whole"])
@pytest.mark.parametrize("max_tokens", [48, 512])
def test_each_pair_is_in_one_sequence_in_text_order(encoder, context, max_tokens):
    pairs, sequences = make_inputs(make_passages(encoder, context=context, max_tokens=max_tokens))
    assert set(pairs.is_reversed) == {False, True}
    assert sorted(np.concatenate([sequence.pair_rows for sequence in sequences])) == list(range(len(pairs)))
    for sequence in sequences:
        assert len(sequence.token_ids) + 2 <= max_tokens
        spans = sequence.trigger_spans
        triggers = [encoder.tokenizer.decode(sequence.token_ids[start:end]).strip() for start, end in spans]
        assert triggers == COLLECTION.mentions.text[sequence.mention_indices].tolist()

        mention_pairs = np.sort(sequence.mention_indices[sequence.pairs], axis=1)
        assert mention_pairs.tolist() == pairs.loc[sequence.pair_rows, PAIR_COLUMNS].to_numpy().tolist()
        first_starts, second_starts = spans[sequence.pairs, 0].T
        assert (first_starts < second_starts).all()


def test_sequence_is_the_coherent_text(encoder):
    _, sequences = make_inputs(make_passages(encoder, context="whole"))
    texts = COLLECTION.documents.text
    bridge = " ".join(COLLECTION.sentence_texts[sentence_index] for sentence_index in (1, 4))
    decoded_sequences = [encoder.tokenizer.decode(sequence.token_ids) for sequence in sequences]
    assert f" {texts[2]}</s> {bridge}</s> {texts[0]}" in decoded_sequences
