import numpy as np
import pandas as pd

from cdecr.models.events.cross_encoder.pair_priorities import compute_pair_priorities


def test_two_representatives_of_large_clusters_outrank_singletons():
    event_ids = np.repeat([0, 1], 10)
    first, second = np.triu_indices(20, 1)
    is_same_event = event_ids[first] == event_ids[second]
    # The last row is a pair of two singletons.
    pairs = pd.DataFrame(
        {
            "first_mention_index": [*first, 20],
            "second_mention_index": [*second, 21],
            "probability": [*np.where(is_same_event, 0.99, 0.5), 0.5],
        }
    )
    priorities = compute_pair_priorities(pairs, 22, merge_threshold=0.8)
    higher_rows = np.flatnonzero(priorities > priorities[-1])
    assert len(higher_rows) == 2
    assert not is_same_event[higher_rows].any()
