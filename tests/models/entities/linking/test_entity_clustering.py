import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdecr.data import schemas
from cdecr.models.entities.linking.clustering import cluster_entities


def cluster_chains(chains, linked_pairs=(), entity_type="person"):
    """Return the cluster of each of `chains`, one for each document. "+" joins the mentions of a chain."""
    rows = [
        (str(doc_index), f"n{index}", doc_index, doc_index, 0, len(text), text, entity_type, 0)
        for doc_index, chain in enumerate(chains)
        for index, text in enumerate(chain.split("+"))
    ]
    mentions = schemas.ENTITY_MENTIONS.build_frame(rows)
    first_rows = mentions.drop_duplicates("doc_index").index
    scores = schemas.ENTITY_SCORES.build_frame(
        (first_rows[first], first_rows[second], 4.0) for first, second in linked_pairs
    )
    cluster_ids = pd.Series(cluster_entities(mentions, scores))
    assert (cluster_ids.groupby(mentions.doc_index).nunique() == 1).all()
    return cluster_ids[first_rows].tolist()


@pytest.mark.parametrize(
    ("chains", "expected"),
    [
        (["President Tobin Rusk+he", "Tobin Rusk+Rusk+Rusk", "Rusk"], [0, 0, 0]),
        (["Tobin Rusk", "Tobin Rusk", "Mara Rusk", "Mara Rusk", "Rusk", "Rusk"], [0, 0, 1, 1, 2, 3]),
        (["Tobin Rusk", "Tobin Rusk", "Mrs. Rusk", "Tobin Rusk Jr."], [0, 0, 1, 2]),
        (["Tobin W. Rusk", "Tobin H.W. Rusk", "Tobin W. Rusk"], [0, 1, 0]),
        (["Tobin Rusk", "Tobin Lee Rusk", "Striker Tobin Rusk"], [0, 0, 0]),
        (["Central Americans", "Central Americans", "Americans", "Americans"], [0, 0, 1, 1]),
        (["Nandan", "Nandan"], [0, 0]),
        (["Police", "Police", "police", "the man", "the man", "He", "He"], [0, 1, 2, 3, 4, 5, 6]),
    ],
    ids=[
        "dominant name",
        "ambiguous surname",
        "relatives",
        "initials",
        "three words",
        "peoples",
        "surname alone",
        "no names",
    ],
)
def test_person_names_link_without_scores(chains, expected):
    assert cluster_chains(chains) == expected


@pytest.mark.parametrize(
    ("chains", "expected"),
    [
        (["the United States", "in the United States", "U.S.", "US", "us"], [0, 0, 0, 0, 1]),
        (["Portland, Maine", "Portland, Oregon", "Portland, Maine"], [0, 1, 0]),
        (["Aldwick, Maine", "Aldwick"], [0, 0]),
    ],
    ids=["acronym", "namesakes", "one region"],
)
def test_location_names_link_without_scores(chains, expected):
    assert cluster_chains(chains, entity_type="location") == expected


def test_times_need_scores():
    assert cluster_chains(["on Monday"] * 3, [(0, 1)], "time") == [0, 0, 1]


def test_scores_attach_descriptions_and_ambiguous_surnames():
    chains = ["Tobin Rusk", "Mara Rusk", "Rusk", "caretaker", "Tobin Rusk"]
    assert cluster_chains(chains, [(1, 2), (0, 3)]) == [0, 1, 1, 0, 0]


def test_scores_merge_variants_but_not_different_names():
    chains = ["Joe Rusk", "Joseph Rusk", "Mara Rusk"]
    assert cluster_chains(chains, [(0, 1), (0, 2), (1, 2)]) == [0, 0, 1]


def test_empty_tables():
    assert len(cluster_entities(schemas.ENTITY_MENTIONS.build_frame(), schemas.ENTITY_SCORES.build_frame())) == 0


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.data())
def test_full_names_ignore_any_scores(data):
    full_names = ["Tobin Rusk", "Mara Rusk", "Mara Odell"]
    chains = data.draw(st.lists(st.sampled_from([*full_names, "Rusk", "the man", "he", "?"]), min_size=2, max_size=8))
    indices = st.integers(0, len(chains) - 1)
    linked_pairs = data.draw(st.lists(st.tuples(indices, indices), max_size=12))
    table = pd.DataFrame({"name": chains, "cluster": cluster_chains(chains, linked_pairs)})
    table = table[table.name.isin(full_names)].drop_duplicates()
    assert table.name.is_unique
    assert table.cluster.is_unique


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(st.text("Aa. ,'&é1(", min_size=1), min_size=1, max_size=6), st.sampled_from(["person", "organization"]))
def test_any_text_gets_a_cluster(chains, entity_type):
    assert len(cluster_chains(chains, entity_type=entity_type)) == len(chains)


def test_clustering_imports_no_torch():
    code = "import sys, cdecr.models.entities.linking.clustering; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
