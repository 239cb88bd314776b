import numpy as np
import pytest

from cdecr.models.entities.features.speakers import find_quotation_offsets, segment_turns


@pytest.mark.parametrize(
    ("text", "expected_quotations"),
    [
        ('He said "go" and "stay".', ['"go', '"stay']),
        ("“One.\n\n“Two,” she said.", ["“One.", "“Two,"]),
        ('A 6" nail.\n\nShe said "no".', ['" nail.', '"no']),
        ("'Don't go,' said the boys' aunt.", ["'Don't go,"]),
        ("``Yes,'' he said of the '60s.", ["``Yes,"]),
    ],
)
def test_find_quotation_offsets(text, expected_quotations):
    offsets = find_quotation_offsets(text)
    assert [text[start:end] for start, end in zip(offsets[::2], offsets[1::2], strict=True)] == expected_quotations


@pytest.mark.parametrize(
    ("speakers", "expected_turns", "expected_addressees"),
    [([0, 0, 1, 2, 2], [0, 0, 1, 2, 2], [1, 1, 0, 1, 1]), ([-1, -1], [0, 0], [-1, -1])],
)
def test_turn_addresses_previous_speaker(speakers, expected_turns, expected_addressees):
    turn_indices, addressees = segment_turns(np.array(speakers))
    assert turn_indices.tolist() == expected_turns
    assert addressees.tolist() == expected_addressees
