import numpy as np
import pandas as pd
import pytest

from cdecr.models.events.arguments.voting import AGENT, LOCATION, PATIENT, select_arguments


@pytest.mark.parametrize(
    ("votes", "mention_count", "expected"),
    [
        pytest.param([(AGENT, 1)] * 9 + [(AGENT, 2)], 10, [(AGENT, 1)], id="minority"),
        pytest.param([(AGENT, 1)] * 3 + [(AGENT, 2)] * 4, 7, [(AGENT, 2), (AGENT, 1)], id="two-agents"),
        pytest.param([(AGENT, 1), (PATIENT, 1), (PATIENT, 1)], 3, [(PATIENT, 1)], id="one-role"),
        pytest.param([(LOCATION, 2), (LOCATION, 1)], 2, [(LOCATION, 1)], id="one-location"),
        pytest.param([(AGENT, 1)], 100, [], id="outlier"),
    ],
)
def test_vote_selects_supported_entities(votes, mention_count, expected):
    table = pd.DataFrame(votes, columns=["role_index", "entity_index"]).assign(event_index=0, probability=0.9)
    selected = select_arguments(table, np.array([mention_count]))
    assert list(zip(selected.role_index, selected.entity_index, strict=True)) == expected
