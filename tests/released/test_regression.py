"""Inference against the intermediate tables that release 0.5.0 stored, and proof that faults change them.

The fixture's F1 hides such faults, because the coarse scorer alone gets most of its links right. Inference with fixed
weights is stable across processors, so these tolerances can be tight.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from cdecr import Resolver
from cdecr.data import schemas
from cdecr.data.run_layout import RunLayout
from cdecr.inference import event_pipeline
from cdecr.models.bridges import selection
from cdecr.models.events.cross_encoder.model import CrossEncoder

RELEASE = Path(__file__).with_name("0.5.0")
LOGIT_TOLERANCE = 0.02


@pytest.fixture(scope="module")
def find_changed_tables(tmp_path_factory):
    """A function that resolves the stored input, and returns the names of the tables that differ from the stored."""
    records = list(map(json.loads, (RELEASE / "input.jsonl").read_text(encoding="utf-8").splitlines()))
    for record in records:
        if "mentions" in record:
            record["mentions"] = [mention for mention in record["mentions"] if mention.get("kind") != "entity"]
    # The cache spares the repeated encoder passes.
    resolver = Resolver.load(RELEASE / "model", preset="full", cache=tmp_path_factory.mktemp("cache"))
    layout = RunLayout(RELEASE / "result")

    def compare_tables():
        tables = resolver.resolve(records).steps
        changed = set()
        expected_bridges = layout.read_table(schemas.BRIDGES, None).bridge
        if list(map(list, tables["bridges"].bridge)) != list(map(list, expected_bridges)):
            changed.add("bridges")
        for schema in (schemas.COARSE_SCORES, schemas.CROSS_ENCODER_SCORES):
            expected = layout.read_table(schema, None).set_index(schemas.PAIR_COLUMNS).logit.to_dict()
            actual = tables[schema.name].set_index(schemas.PAIR_COLUMNS).logit.to_dict()
            if actual != pytest.approx(expected, abs=LOGIT_TOLERANCE):
                changed.add(schema.name)
        return changed

    return compare_tables


def test_tables_match_release(find_changed_tables):
    assert find_changed_tables() == set()


def test_broken_bridge_search_is_detected(find_changed_tables, monkeypatch):
    search_bridges = selection.search_bridges

    def search_without_end_scores(start_scores, transition_scores, end_scores, sentence_count):
        return search_bridges(start_scores, transition_scores, np.zeros_like(end_scores), sentence_count)

    monkeypatch.setattr(selection, "search_bridges", search_without_end_scores)
    assert find_changed_tables() == {"bridges", "cross_encoder_scores"}


def test_broken_tree_feature_is_detected(find_changed_tables, monkeypatch):
    extract_tree_features = event_pipeline.extract_tree_features

    def extract_misaligned_paths(*arguments):
        features = extract_tree_features(*arguments)
        return features.assign(path=features.path.to_numpy()[::-1])

    monkeypatch.setattr(event_pipeline, "extract_tree_features", extract_misaligned_paths)
    assert find_changed_tables() == {"cross_encoder_scores"}


def test_broken_scorer_is_detected(find_changed_tables, monkeypatch):
    forward = CrossEncoder.forward

    def score_shifted_triggers(model, triggers, *arguments):
        return forward(model, torch.roll(triggers, 1, 0), *arguments)

    monkeypatch.setattr(CrossEncoder, "forward", score_shifted_triggers)
    assert find_changed_tables() == {"cross_encoder_scores"}
