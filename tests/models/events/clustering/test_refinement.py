import datetime

import numpy as np
import pandas as pd
import pytest

from cdecr.algorithms.link_constraints import LinkConstraints
from cdecr.data.collection import Collection
from cdecr.models.events.clustering.refinement import refine_clusters
from tests.helpers import make_document, to_partition

THRESHOLD = 0.3
FIRES = ["The [fire] spread.", "The [fire] grew.", "The [fire] ended."]


def refine_texts(texts, cluster_ids, edges=(), links=None, is_eligible=True):
    """Return the refined partition of `texts`, which have one mention each. The node of a text is its index."""
    date = datetime.date(2031, 5, 2)
    collection = Collection.from_documents(
        make_document(text, str(index), date=date) for index, text in enumerate(texts)
    )
    node_ids = collection.mentions.doc_id.to_numpy(int)
    edge_table = pd.DataFrame(edges, columns=["first_node", "second_node", "probability"])
    edge_table = edge_table.astype({"first_node": int, "second_node": int, "probability": float})
    eligibility = np.full(len(texts), is_eligible)
    return to_partition(
        refine_clusters(collection, node_ids, eligibility, edge_table, np.array(cluster_ids), THRESHOLD, links)
    )


def make_dated_texts(years):
    return [f"They recall the {year} [election]." if year else "They recall the [election]." for year in years]


@pytest.mark.parametrize(
    ("years", "expected"),
    [
        pytest.param([2027, 2027, 2031, 2031], [0, 0, 1, 1], id="two-years"),
        pytest.param([2023, 2023, 2027, 2027, 2031, 2031], [0, 0, 1, 1, 2, 2], id="three-years"),
        pytest.param([2027, 2027, 2031, 2031, 2031, None], [0, 0, 1, 1, 1, 1], id="undated-stays-in-main-part"),
        pytest.param([2030, 2030, 2031, 2031], [0] * 4, id="adjacent-years"),
        pytest.param([2027, 2031, 2031, 2031], [0] * 4, id="one-document"),
        pytest.param([2027] * 2 + [2031] * 19, [0] * 21, id="small-fraction"),
    ],
)
def test_cluster_is_split_by_year(years, expected):
    assert refine_texts(make_dated_texts(years), [0] * len(years)) == to_partition(expected)


@pytest.mark.parametrize(("recent_probability", "expected_part"), [(0.2, 0), (0.4, 1)])
def test_undated_mention_prefers_recent_part(recent_probability, expected_part):
    texts = make_dated_texts([2027, 2027, 2031, 2031, None])
    partition = refine_texts(texts, [0] * 5, [(0, 4, 0.9), (2, 4, recent_probability)])
    assert partition == to_partition([0, 0, 1, 1, expected_part])


@pytest.mark.parametrize(
    ("noun", "probability", "expected_cluster"), [("tragedy", 0.15, 0), ("tragedy", 0.05, 1), ("flood", 0.15, 1)]
)
def test_shell_noun_joins_larger_cluster(noun, probability, expected_cluster):
    partition = refine_texts([*FIRES, f"The [{noun}] hurt."], [0, 0, 0, 1], [(0, 3, probability)])
    assert partition == to_partition([0, 0, 0, expected_cluster])


def test_cannot_link_vetoes_merge():
    links = LinkConstraints([(0, 1), (1, 2)], [(2, 3)])
    partition = refine_texts([*FIRES, "The [tragedy] hurt."], [0, 0, 0, 1], [(0, 3, 0.2)], links)
    assert partition == to_partition([0, 0, 0, 1])


def test_input_mentions_keep_their_clusters():
    texts = [*make_dated_texts([2027, 2027, 2031, 2031]), "The [tragedy] hurt."]
    cluster_ids = [0, 0, 0, 0, 1]
    assert refine_texts(texts, cluster_ids, [(0, 4, 0.2)], is_eligible=False) == to_partition(cluster_ids)
