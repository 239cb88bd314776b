from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import torch

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.errors import ConfigError
from cdecr.models.bridges.selection import select_bridges
from cdecr.models.coherence.rgcn import CoherenceModel, NodeFeatures
from tests.helpers import make_config, make_document

REPORTS = [
    "The dam [burst] at dawn. Engineers blamed rain. Nobody was hurt.",
    "The dam [burst] at dawn today. Farms were lost. Roads are shut.",
    "A mill [burned] down. Arson is suspected. Police seek witnesses.",
    "Flames [gutted] the factory. Workers fled outside. Smoke hung low.",
]


class Selection(NamedTuple):
    collection: Collection
    node_features: NodeFeatures
    model: CoherenceModel
    bridges: pd.DataFrame


def run_selection(texts, topic_ids=0, subtopic_ids=0, **config_changes):
    """Select bridges for all mention pairs of `texts`, with random embeddings and an untrained model."""
    torch.manual_seed(0)
    collection = Collection.from_documents(make_document(text, str(index)) for index, text in enumerate(texts))
    embeddings = pd.DataFrame({"embedding": list(torch.randn(len(collection.sentences), 8).numpy())})
    node_features = NodeFeatures.from_collection(collection, embeddings)
    model = CoherenceModel(8, 8, 0, 3).eval()
    subtopics = pd.DataFrame({"topic": topic_ids, "subtopic": subtopic_ids}, range(len(texts)))
    config = make_config("bridges", **{"min_words": 2} | config_changes)
    pairs = pd.DataFrame(combinations(collection.mentions.index, 2), columns=schemas.PAIR_COLUMNS)
    bridges = select_bridges(collection, subtopics, pairs, node_features, model, config)
    return Selection(collection, node_features, model, bridges)


def test_bridges_match_brute_force_over_both_directions():
    texts = ["A [hit]. B came. C went. D left.", "It [fell].", "We [ran]. They hid. All wept.", "No event. None here."]
    collection, node_features, model, bridges = run_selection(texts)
    sentence_docs = collection.sentences.doc_index.to_numpy()

    def score_text(first_doc, second_doc, first_sentence, second_sentence):
        left_context = np.flatnonzero(sentence_docs == first_doc)[-2:]
        right_context = np.flatnonzero(sentence_docs == second_doc)[:2]
        orders = [
            ([*left_context, first_sentence], first_doc),
            ([first_sentence, second_sentence], sentence_docs[first_sentence]),
            ([second_sentence, *right_context], second_doc),
        ]
        return sum(model(node_features, np.array([order]), np.array([doc_index])).item() for order, doc_index in orders)

    assert len(bridges) == 3
    for row in bridges.itertuples():
        options = [
            (first_doc, second_doc, first_sentence, second_sentence)
            for first_doc, second_doc in permutations((row.first_doc_index, row.second_doc_index))
            for first_sentence, second_sentence in permutations(range(len(sentence_docs)), 2)
            if sentence_docs[first_sentence] != first_doc and sentence_docs[second_sentence] != second_doc
        ]
        selected = (row.first_doc_index, row.second_doc_index, *row.bridge)
        assert selected == max(options, key=lambda option: score_text(*option))
        assert row.coherence == pytest.approx(score_text(*selected), abs=1e-5)


def test_max_candidates_keeps_event_sentence_of_each_document():
    selection = run_selection(["So it goes. Dams [burst].", "Towns [flood]. Who knew?"], max_candidates=2)
    bridge_texts = {selection.collection.sentence_texts[index] for index in selection.bridges.bridge[0]}
    assert bridge_texts == {"Dams burst.", "Towns flood."}


@pytest.mark.parametrize("texts", [["[Run]!", "[Go]!"], ["It [fell]. We ran."] * 2])
def test_pair_without_eligible_sentences_has_empty_bridge(texts):
    assert run_selection(texts).bridges.bridge.map(len).tolist() == [0]


def test_single_document_and_cross_topic_pair_have_empty_bridges():
    bridges = run_selection(["Dams [burst]. Walls [fell].", "Towns [flood]. Who knew?"], topic_ids=[0, 1]).bridges
    assert sorted(bridges.first_doc_index == bridges.second_doc_index) == [False, True]
    assert bridges.bridge.map(len).tolist() == [0, 0]


@pytest.mark.parametrize("selection_method", ["coherence", "random"])
@pytest.mark.parametrize("sentence_count", range(5))
def test_bridge_has_sentence_count_distinct_sentences(selection_method, sentence_count):
    bridges = run_selection(REPORTS, sentence_count=sentence_count, selection_method=selection_method).bridges
    assert {len(set(bridge)) for bridge in bridges.bridge} == {sentence_count}


def test_random_bridges_depend_on_seed():
    def sample_bridges(seed):
        return run_selection(REPORTS, selection_method="random", seed=seed).bridges.bridge.map(list).tolist()

    assert sample_bridges(0) == sample_bridges(0) != sample_bridges(1)


def test_bridge_within_subtopic_uses_its_sentences():
    collection = run_selection(REPORTS).collection
    subtopic_ids = collection.documents.doc_id.astype(int).to_numpy() // 2
    bridges = run_selection(REPORTS, subtopic_ids=subtopic_ids).bridges
    within_subtopic = bridges[subtopic_ids[bridges.first_doc_index] == subtopic_ids[bridges.second_doc_index]]
    assert len(within_subtopic) == 2
    for row in within_subtopic.itertuples():
        bridge_subtopics = subtopic_ids[collection.sentences.doc_index[row.bridge]]
        assert bridge_subtopics.tolist() == [subtopic_ids[row.first_doc_index]] * 2


@pytest.mark.parametrize(("max_overlap", "expected_length"), [(1, 2), (0.5, 0)])
def test_max_overlap_excludes_near_duplicates(max_overlap, expected_length):
    texts = ["The dam [burst] at dawn.", "The dam [burst] at dawn today."]
    assert len(run_selection(texts, max_overlap=max_overlap).bridges.bridge[0]) == expected_length


def test_summary_method_raises():
    with pytest.raises(ConfigError, match=r"bridges\.selection_method is 'summary'"):
        run_selection(REPORTS, selection_method="summary")
