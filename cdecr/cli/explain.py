"""`cdecr explain`: the scores, the bridge and the discourse tree of one mention pair."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from cdecr.cli.stored_run import StoredRun
from cdecr.cli.terminal import sanitize_line
from cdecr.cli.tree_rendering import render_tree_path
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.rst_tree import Tree
from cdecr.errors import InputError
from cdecr.models.bridges.summaries import append_summaries, append_summary_edus
from cdecr.models.discourse.edu_index import EduIndex
from cdecr.models.events.clustering.pair_scores import interpolate_logits, merge_pair_scores
lazy from cdecr.inference.event_model import read_event_model
lazy from cdecr.inference.event_pipeline import EventPipeline
lazy from cdecr.inference.model_directory import PRETRAINED_DIRECTORY
lazy from cdecr.inference.presets import PRESETS

MAX_BRIDGE_DOCUMENTS = 4  # further documents of the topics, which supply bridge candidates in `_predict_pair`
CONTEXT_CHARACTERS = 150  # on each side of a mention

_MENTION_LABELS = "AB"


@dataclass(frozen=True)
class _ParsedPair:
    """Two mentions and the discourse tree of their coherent text.

    Attributes:
        tree: A row of the table `TREES`.
        mention_indices: Indices into `collection.mentions`, in the order of the command's arguments.
    """

    collection: Collection
    edus: pd.DataFrame
    tree: pd.Series
    mention_indices: list[int]


def explain_pair(
    run: StoredRun,
    first_name: str,
    second_name: str,
    model_directory: Path | None,
    encoder: str | None,
    device: str = "auto",
) -> str:
    """Return the explanation of two mentions, with the scores that `run` stores.

    Args:
        first_name: A mention, as DOC_ID:MENTION_ID. So is `second_name`.
        model_directory: The model that parses and scores the pair if `run` has no tree of the two documents. The
            default is the model of a pipeline run, or the pretrained model for a result.
        encoder: A directory that replaces the name of the model's encoder.
        device: The device of the encoder, as for `Resolver.load`.
    """
    first_mention, first_index = run.find_mention(first_name)
    second_mention, second_index = run.find_mention(second_name)
    if first_mention.name == second_mention.name:
        raise InputError(f"{first_name} and {second_name} are the same mention. Pass two different mentions.")

    mention_indices = [first_index, second_index]
    lines = []
    for label, mention, index in zip(_MENTION_LABELS, (first_mention, second_mention), mention_indices, strict=True):
        lines += _format_mention(run.collection, label, mention, index)
    lines += ["", "One event." if first_mention.cluster_id == second_mention.cluster_id else "Two events."]
    if first_index == second_index:
        return "\n".join([*lines, "They have the same span in duplicate documents."])
    lines += _format_scores(run, *sorted(mention_indices))

    parsed_pair = _read_parsed_pair(run, mention_indices)
    if parsed_pair is None:
        parsed_pair, logit = _predict_pair(run, mention_indices, model_directory, encoder, device)
        lines += ["", f"The run has no tree of them. Reading them together now gives {expit(logit):.1%}."]
    return "\n".join([*lines, "", *_format_bridge(parsed_pair), "", *_format_tree(parsed_pair)])


def _read_parsed_pair(run: StoredRun, mention_indices: list[int]) -> _ParsedPair | None:
    """Return None if `run` has no tree of the documents of `mention_indices`."""
    collection = run.collection
    trees = run.read_table(schemas.TREES)
    tree_doc_indices = np.sort(trees[["first_doc_index", "second_doc_index"]], axis=1)
    doc_indices = sorted(collection.mentions.doc_index[mention_indices])
    matching_trees = trees[(tree_doc_indices == doc_indices).all(axis=1)]
    if matching_trees.empty:
        return None
    summaries = run.read_summaries()
    edus = append_summary_edus(collection, run.read_table(schemas.EDUS), summaries)
    return _ParsedPair(append_summaries(collection, summaries), edus, matching_trees.iloc[0], mention_indices)


def _predict_pair(
    run: StoredRun, mention_indices: list[int], model_directory: Path | None, encoder: str | None, device: str
) -> tuple[_ParsedPair, float]:
    """Run the model on the documents of `mention_indices`, and return the tree and the cross-encoder's logit."""
    if model_directory is None:
        model_directory = PRETRAINED_DIRECTORY if run.split is None else run.layout.model_directory
    pipeline = EventPipeline(read_event_model(model_directory, encoder, device), PRESETS["full"])

    mention_doc_indices = run.collection.mentions.doc_index
    topics = run.read_table(schemas.SUBTOPICS).topic
    is_pair_document = topics.index.isin(mention_doc_indices[mention_indices])
    is_bridge_document = topics.isin(topics[is_pair_document]).to_numpy() & ~is_pair_document
    is_bridge_document &= is_bridge_document.cumsum() <= MAX_BRIDGE_DOCUMENTS
    keep_mask = is_pair_document | is_bridge_document
    collection = run.collection.filter_documents(keep_mask)
    filtered_index_by_mention = keep_mask[mention_doc_indices].cumsum() - 1
    filtered_indices = filtered_index_by_mention[mention_indices].tolist()

    tables = pipeline.score_mention_pair(collection, *filtered_indices)
    parsed_pair = _ParsedPair(collection, tables["edus"], tables["trees"].iloc[0], filtered_indices)
    return parsed_pair, tables["cross_encoder_scores"].logit.item()


def _format_mention(collection: Collection, label: str, mention: pd.Series, mention_index: int) -> list[str]:
    name = sanitize_line(f"{mention.doc_id}:{mention.mention_id}")
    sentence = collection.sentences.iloc[collection.mentions.sentence_index[mention_index]]
    context = _format_mention_context(collection, mention_index, sentence.start, sentence.end)
    return [f"{label}  {name}, in event {mention.cluster_id}", f"   {context}"]


def _format_scores(run: StoredRun, first_index: int, second_index: int) -> list[str]:
    """Return the lines for the scores of a mention pair, with `first_index < second_index`."""
    coarse_scores = run.read_table(schemas.COARSE_SCORES)
    is_pair = (coarse_scores.first_mention_index == first_index) & (coarse_scores.second_mention_index == second_index)
    if not is_pair.any():
        return ["   They have no score, as neither is among the other's candidates."]
    pairs = merge_pair_scores(
        run.collection,
        run.read_table(schemas.SUBTOPICS),
        coarse_scores[is_pair],
        run.read_table(schemas.CROSS_ENCODER_SCORES),
        run.read_unannotated_doc_ids(),
        run.read_table(schemas.CONFLICTS),
    )
    params = run.read_clustering_params()
    probability = interpolate_logits(pairs, params).probability.item()
    pair = pairs.iloc[0]
    is_selected = pd.notna(pair.cross_encoder_logit)
    cross_encoder_score = f"{expit(pair.cross_encoder_logit):6.1%}" if is_selected else "not selected"
    lines = [
        f"Score          {probability:6.1%}   clusters join at {params.threshold:.1%} by {params.method} linkage",
        f"Coarse scorer  {expit(pair.coarse_logit):6.1%}",
        f"Cross-encoder  {cross_encoder_score}",
    ]
    if pair.is_detected_link and params.embedding_weight:
        lines.append(f"Embeddings     {expit(pair.embedding_logit):6.1%}")
    if pd.notna(pair.conflict):
        lines.append(f"The score is 0, as they conflict by the rule {pair.conflict!r}.")
    if pair.is_detected_link:
        lines.append(f"The logit loses {params.detected_penalty:g}, as a detected mention links two documents.")
    if pair.is_cross_subtopic:
        lines.append(f"The logit loses {params.subtopic_penalty:g}, as the documents are in two subtopics.")
    return _add_indent(lines)


def _format_bridge(parsed_pair: _ParsedPair) -> list[str]:
    collection = parsed_pair.collection
    tree = parsed_pair.tree
    if tree.first_doc_index == tree.second_doc_index:
        return ["They are in one document, which needs no bridge."]
    doc_ids = [sanitize_line(doc_id) for doc_id in collection.documents.doc_id]
    lines = []
    for sentence_index in tree.bridge:
        source_id = doc_ids[collection.sentences.doc_index[sentence_index]]
        lines.append(f"{sanitize_line(collection.sentence_texts[sentence_index])} ({source_id})")
    if not lines:
        lines.append("None. They are in two topics, or there are too few candidate sentences.")
    return [f"Bridge from {doc_ids[tree.first_doc_index]} to {doc_ids[tree.second_doc_index]}", *_add_indent(lines)]


def _format_tree(parsed_pair: _ParsedPair) -> list[str]:
    collection = parsed_pair.collection
    tree = parsed_pair.tree
    edu_index = EduIndex(collection, parsed_pair.edus)
    leaf_edus = edu_index.get_edu_indices(tree.first_doc_index, tree.second_doc_index, tree.bridge)
    leaf_spans = parsed_pair.edus[["doc_index", "start", "end"]].to_numpy()[leaf_edus]
    mention_edus = edu_index.find_mention_edus()

    labels_by_leaf: dict[int, str] = {}
    for label, mention_index in zip(_MENTION_LABELS, parsed_pair.mention_indices, strict=True):
        # An EDU is two leaves if its sentence is also in the bridge, which lies between the two documents.
        leaves = np.flatnonzero(leaf_edus == mention_edus[mention_index]).tolist()
        is_in_first_document = collection.mentions.doc_index[mention_index] == tree.first_doc_index
        leaf = leaves[0] if is_in_first_document else leaves[-1]
        _, start, end = leaf_spans[leaf]
        text = f"{label}: {_format_mention_context(collection, mention_index, start, end)}"
        labels_by_leaf[leaf] = f"{labels_by_leaf[leaf]}  {text}" if leaf in labels_by_leaf else text

    document_texts = collection.documents.text.tolist()
    leaf_texts = [document_texts[doc_index][start:end] for doc_index, start, end in leaf_spans]
    lines = render_tree_path(Tree(tree.splits, tree.labels), leaf_texts, labels_by_leaf)
    return ["Discourse tree (● the path, N a nucleus, S a satellite)", *_add_indent(lines)]


def _format_mention_context(collection: Collection, mention_index: int, start: int, end: int) -> str:
    """Return the span `start:end` of a mention's document on one line, with the mention in brackets."""
    mention = collection.mentions.iloc[mention_index]
    text = collection.documents.text[mention.doc_index]
    left_context = text[start : mention.start]
    if len(left_context) > CONTEXT_CHARACTERS:
        left_context = f"…{left_context[-CONTEXT_CHARACTERS:]}"
    right_context = text[mention.end : end]
    if len(right_context) > CONTEXT_CHARACTERS:
        right_context = f"{right_context[:CONTEXT_CHARACTERS]}…"
    return sanitize_line(f"{left_context}[{mention.text}]{right_context}")


def _add_indent(lines: list[str]) -> list[str]:
    return [f"   {line}" for line in lines]
