"""Cross-fitting: each document is parsed by a segmenter and a parser that were not trained on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from cdecr.algorithms.arrays import Bools
from cdecr.config import ParserConfig, SegmenterConfig
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.edu_alignment import find_edu_starts, keep_alphanumeric
from cdecr.errors import ConfigError
from cdecr.models.discourse.document_parsing import compute_discourse_states, parse_documents, predict_document_trees
from cdecr.models.discourse.parser import Parser
from cdecr.models.discourse.segmenter import Segmenter, build_edu_table, find_gold_start_tokens, train_segmenter
from cdecr.models.discourse.training import train_parser
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.tokenization import TokenizedCollection


@dataclass(frozen=True)
class TreebankModels:
    """A segmenter and a parser, with their training data and configs."""

    segmenter: Segmenter
    parser: Parser
    treebank: Collection
    gold_trees: pd.DataFrame  # one row for each document of `treebank`, in order
    segmenter_config: SegmenterConfig
    parser_config: ParserConfig


def predict_out_of_fold_trees(
    collection: Collection, encoder: TransformerEncoder, models: TreebankModels, fold_count: int
) -> pd.DataFrame:
    """Return the `DOCUMENT_TREES` table of `collection`.

    A parser is unrealistically accurate on its training documents. So `models` parses only the documents that are not
    in its treebank. The treebank is split into `fold_count` folds, and each is parsed by models trained on the others.
    """
    treebank_texts = models.treebank.documents.text
    index_by_text = {keep_alphanumeric(text): index for index, text in enumerate(treebank_texts)}
    treebank_indices = [index_by_text.get(keep_alphanumeric(text)) for text in collection.documents.text]
    is_in_treebank = np.array([index is not None for index in treebank_indices])

    unseen_collection = collection.filter_documents(~is_in_treebank)
    tables = [parse_documents(unseen_collection, encoder, models.segmenter, models.parser)]
    if is_in_treebank.any():
        treebank_trees = _predict_treebank_trees(models, encoder, fold_count)
        rows = []
        for document, index in zip(collection.documents.itertuples(), treebank_indices, strict=True):
            if index is None:
                continue
            starts, splits, labels = treebank_trees.loc[index, ["starts", "splits", "labels"]]
            ends = [*starts[1:], None]
            edu_texts = [treebank_texts[index][start:end] for start, end in zip(starts, ends, strict=True)]
            # The two texts may differ in whitespace and punctuation, so the offsets are recomputed.
            rows.append((document.doc_id, find_edu_starts(document.text, edu_texts), splits, labels))
        tables.append(schemas.DOCUMENT_TREES.build_frame(rows))
    return collection.documents[["doc_id"]].merge(pd.concat(tables))


def _predict_treebank_trees(models: TreebankModels, encoder: TransformerEncoder, fold_count: int) -> pd.DataFrame:
    """Return an out-of-fold tree for each treebank document, in order.

    Round-robin assignment gives random folds, because a collection is sorted by a hash of its texts.
    """
    treebank = models.treebank
    document_count = len(treebank.documents)
    if document_count < fold_count:
        raise ConfigError(
            f"entity_trees.fold_count is {fold_count}, but the treebank has only {document_count} training documents. "
            "Lower entity_trees.fold_count."
        )
    fold_ids = np.arange(document_count) % fold_count
    tokens = TokenizedCollection.from_collection(treebank, encoder)
    hidden_states = compute_discourse_states(tokens, encoder, "Encoding the treebank")
    token_doc_indices = np.repeat(treebank.sentences.doc_index.to_numpy(), np.diff(tokens.sentence_offsets))

    def select_inputs(keep_mask: Bools) -> tuple[TokenizedCollection, Tensor]:
        selected_tokens = TokenizedCollection.from_collection(treebank.filter_documents(keep_mask), encoder)
        return selected_tokens, hidden_states[torch.from_numpy(keep_mask[token_doc_indices])]

    tables = []
    for fold in range(fold_count):
        is_training = fold_ids != fold
        train_tokens, train_states = select_inputs(is_training)
        gold_trees = models.gold_trees[is_training].reset_index(drop=True)
        start_tokens = find_gold_start_tokens(train_tokens, gold_trees)
        segmenter = train_segmenter(train_tokens, train_states, start_tokens, models.segmenter_config)
        gold_edus = build_edu_table(train_tokens, train_states, start_tokens)
        parser = train_parser(train_tokens.collection, gold_edus, gold_trees, models.parser_config)
        holdout_tokens, holdout_states = select_inputs(~is_training)
        tables.append(predict_document_trees(holdout_tokens, holdout_states, segmenter, parser))
    return treebank.documents[["doc_id"]].merge(pd.concat(tables))
