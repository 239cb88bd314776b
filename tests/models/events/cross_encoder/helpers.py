"""A collection of three documents, with bridges, trees and auxiliary labels."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from cdecr.data.collection import Collection
from cdecr.data.document import DocumentMention
from cdecr.data.labels import build_label_table
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.io.corpora.tables import build_entity_label_table, build_event_type_table
from cdecr.models.discourse.path_features import extract_tree_features
from cdecr.models.events.cross_encoder.auxiliary_losses import AuxiliaryLabels
from cdecr.models.events.cross_encoder.pair_selection import select_pairs
from cdecr.models.events.cross_encoder.passages import Passages
from cdecr.models.events.cross_encoder.sequences import attach_sequence_ids, build_sequences
from tests.helpers import make_config, make_document, make_random_tree

BRIDGE_COLUMNS = ["first_doc_index", "second_doc_index", "bridge"]


def _make_labeled_document(marked_text, doc_id):
    """Return a document in which the type of an event is its cluster, and a few nouns are entities."""
    document = make_document(marked_text, doc_id)
    matches = re.finditer("(ferry|wreck|It)|(Crews|Divers)|The sea", document.text)
    entities = [DocumentMention(str(match.start()), *match.span(), str(match.lastindex)) for match in matches]
    mentions = [replace(mention, type=mention.cluster) for mention in document.mentions]
    return replace(document, mentions=mentions, entities=entities)


DOCUMENTS = [
    _make_labeled_document("The ferry [sank|s] at dusk. The sea was calm. Crews [saved|r] everyone.", "a"),
    _make_labeled_document("A [rescue|r] followed the [sinking|s]. Nobody knows why.", "b"),
    _make_labeled_document("The [wreck|s] was [sold]. It is old. Divers [praised] the [rescue|r].", "c"),
]
COLLECTION = Collection.from_documents(DOCUMENTS)
GOLD_CLUSTERS = COLLECTION.get_cluster_ids(build_label_table(DOCUMENTS))
ALL_PAIRS = pd.DataFrame(combinations(COLLECTION.mentions.index, 2), columns=PAIR_COLUMNS).assign(logit=0.0)


def make_bridges(sentence_indices=(1, 4)):
    """Return a bridge for each two documents. The later document comes first, so their pairs are reversed."""
    rows = [(later, earlier, sentence_indices) for earlier, later in combinations(range(len(DOCUMENTS)), 2)]
    return pd.DataFrame(rows, columns=BRIDGE_COLUMNS)


def make_tree_features(seed=0):
    """Return the features of every pair of mentions in random trees whose EDUs are sentences."""
    rng = np.random.default_rng(seed)
    sentence_counts = np.bincount(COLLECTION.sentences.doc_index)
    single_documents = [(doc_index, doc_index, ()) for doc_index in range(len(DOCUMENTS))]
    texts = [*single_documents, *make_bridges().itertuples(index=False)]
    edu_counts = [sentence_counts[list({first, second})].sum() + len(bridge) for first, second, bridge in texts]
    trees = [make_random_tree(edu_count, rng) for edu_count in edu_counts]
    tree_table = pd.DataFrame(texts, columns=BRIDGE_COLUMNS).assign(
        splits=[tree.splits for tree in trees],
        labels=[tree.labels for tree in trees],
        embeddings=[rng.normal(size=4 * len(tree.splits)).astype(np.float16) for tree in trees],
    )
    edus = COLLECTION.sentences.assign(sentence_index=COLLECTION.sentences.index)
    return extract_tree_features(COLLECTION, edus, tree_table, ALL_PAIRS)


TREE_FEATURES = make_tree_features()
BRIDGES = make_bridges()


def make_passages(encoder, **config_changes):
    return Passages.from_collection(COLLECTION, encoder, make_config("passages", **config_changes))


def make_inputs(passages, tree_features=TREE_FEATURES, bridges=BRIDGES):
    """Return the table of all pairs, and their input sequences."""
    pairs = attach_sequence_ids(tree_features, select_pairs(passages, ALL_PAIRS, 0, np.inf))
    return pairs, build_sequences(passages, pairs, bridges)


def make_auxiliary_labels(passages):
    return AuxiliaryLabels(passages, build_event_type_table(DOCUMENTS), build_entity_label_table(DOCUMENTS))
