"""Parsing documents and coherent texts in batches."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import torch

from cdecr.algorithms.arrays import Floats, Ints, batch_by_length, compute_offsets, concatenate_ranges
from cdecr.data.collection import Collection
from cdecr.data.embedding_table import EmbeddingTable, get_frame, get_vectors
from cdecr.data.rst_tree import Node, get_coarse_label
from cdecr.models.discourse.edu_index import EduIndex
from cdecr.models.discourse.parser import Boundary, EncodedBatch, Parser
from cdecr.runtime.progress import track_progress

BATCH_EDUS = 4096

_TEXT_COLUMNS = ["first_doc_index", "second_doc_index", "bridge"]


def classify_boundaries(collection: Collection, edus: pd.DataFrame) -> Ints:
    """Return the `Boundary` before each row of `edus`."""
    sentences = collection.sentences
    has_paragraphs = sentences.groupby("doc_index").new_paragraph.transform("any")
    sentence_boundaries = np.select(
        [sentences.new_paragraph, has_paragraphs], [Boundary.PARAGRAPH, Boundary.SENTENCE], Boundary.UNMARKED
    )
    continues_sentence = edus.sentence_index.duplicated()
    return np.where(continues_sentence, Boundary.CLAUSE, sentence_boundaries[edus.sentence_index])


def build_single_document_texts(collection: Collection) -> pd.DataFrame:
    """Return the `texts` argument of `parse_texts` in which each document of `collection` is one text."""
    doc_indices = np.arange(len(collection.documents))
    bridges: list[list[int]] = [[] for _ in doc_indices]
    return pd.DataFrame({"first_doc_index": doc_indices, "second_doc_index": doc_indices, "bridge": bridges})


@torch.no_grad()
def parse_texts(collection: Collection, edus: EmbeddingTable, texts: pd.DataFrame, parser: Parser) -> pd.DataFrame:
    """Predict a tree and its node embeddings for each text. A single document keeps its input tree, if it has one.

    Args:
        edus: The `EDUS` table of `collection`.
        texts: The columns `first_doc_index`, `second_doc_index` and `bridge`, as in the `BRIDGES` table.

    Returns:
        The `TREES` table, in the order of `texts`.
    """
    edu_embeddings = get_vectors(edus)
    edu_boundaries = classify_boundaries(collection, get_frame(edus))
    edu_index = EduIndex(collection, get_frame(edus))
    text_edus = []
    text_boundaries = []
    input_nodes = []
    for first_doc_index, second_doc_index, bridge in texts[_TEXT_COLUMNS].itertuples(index=False):
        starts, ends = edu_index.get_edu_ranges(first_doc_index, second_doc_index, bridge)
        edu_indices = concatenate_ranges(starts, ends)
        boundaries = edu_boundaries[edu_indices]
        # Each document and each bridge sentence starts a paragraph.
        boundaries[compute_offsets(ends - starts)[:-1]] = Boundary.PARAGRAPH
        text_edus.append(edu_indices)
        text_boundaries.append(boundaries)
        input_nodes.append(_get_input_nodes(collection, first_doc_index, second_doc_index))

    rows: dict[int, tuple[Ints, list[str], Floats]] = {}
    edu_counts = np.array([len(edu_indices) for edu_indices in text_edus])
    for text_indices in track_progress(batch_by_length(edu_counts, BATCH_EDUS), "Parsing"):
        batch_edus = np.concatenate([text_edus[index] for index in text_indices])
        unique_edus, inverse = np.unique(batch_edus, return_inverse=True)
        projected_edus = parser.project_edus(torch.from_numpy(edu_embeddings[unique_edus, :]))
        batch = parser.encode_edus(projected_edus[inverse], [text_boundaries[index] for index in text_indices])
        batch_trees = _predict_trees(parser, batch, [input_nodes[index] for index in text_indices])
        rows.update(zip(text_indices, batch_trees, strict=True))
    trees = pd.DataFrame.from_dict(rows, "index", columns=["splits", "labels", "embeddings"]).sort_index()
    return texts[_TEXT_COLUMNS].reset_index(drop=True).join(trees)


def _get_input_nodes(collection: Collection, first_doc_index: int, second_doc_index: int) -> list[Node]:
    """Return the nodes of the user's tree if the text is a single document that has one, and otherwise none."""
    if first_doc_index != second_doc_index:
        return []
    annotation = collection.discourses.get(first_doc_index)
    return annotation.tree.list_nodes() if annotation and annotation.tree else []


def _predict_trees(
    parser: Parser, batch: EncodedBatch, input_nodes: Sequence[list[Node]]
) -> Iterator[tuple[Ints, list[str], Floats]]:
    """Yield the splits, the labels and the flattened node embeddings of each text in `batch`."""
    nodes = parser.decode(batch)
    edu_offsets = batch.text_offsets
    node_offsets = edu_offsets - np.arange(len(edu_offsets))  # a text with n EDUs has n - 1 nodes
    node_slices = [slice(start, end) for start, end in pairwise(node_offsets)]
    texts = list(zip(edu_offsets[:-1], node_slices, input_nodes, strict=True))
    for edu_offset, node_slice, text_nodes in texts:
        if text_nodes:
            nodes[node_slice] = edu_offset + np.array([(node.start, node.split, node.end) for node in text_nodes])
    embeddings = parser.embed_nodes(batch, nodes)
    predicted_labels = parser.predict_labels(embeddings)
    for edu_offset, node_slice, text_nodes in texts:
        splits = nodes[node_slice, 1] - edu_offset
        labels = [get_coarse_label(node.label) for node in text_nodes] or predicted_labels[node_slice]
        yield splits, labels, embeddings[node_slice].half().numpy().ravel()
