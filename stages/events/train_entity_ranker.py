"""Train the mention ranker that resolves detected entity mentions within their documents."""

from dataclasses import replace

import numpy as np
import torch

from cdecr.algorithms.arrays import Ints
from cdecr.models.entities.chains import build_chain_examples
from cdecr.models.entities.ranker.dataset import DocumentExample
from cdecr.models.entities.ranker.training import train_ranker
from stages.common.context import StageContext
from stages.common.entity_inputs import read_entity_split
from stages.common.entity_layout import GUM_SPLITS, list_entity_splits, skip_without_annotations


def main(context: StageContext) -> None:
    if skip_without_annotations(context, "entity_ranker"):
        return
    train_examples, train_labels = _read_examples(context, "train")
    dev_examples, dev_labels = _read_examples(context, "dev")
    config = context.params.entity_ranker
    ranker = train_ranker(train_examples, train_labels, dev_examples, dev_labels, config, torch.float32)
    ranker.save(context.get_weights_path("entity_ranker"))


def _read_examples(context: StageContext, split_name: str) -> tuple[list[DocumentExample], Ints]:
    """Return the examples of `split_name` and of its supplement from GUM, and the gold chain of each mention."""
    examples = []
    labels = np.zeros(0, int)
    for name in filter(list_entity_splits(context).__contains__, (split_name, GUM_SPLITS[split_name])):
        split = read_entity_split(context, name)
        mentions = split.entity_mentions
        offset = len(labels)
        for example in build_chain_examples(split.tokens, split.discourse_states, mentions):
            mention_indices = range(offset + example.mention_indices.start, offset + example.mention_indices.stop)
            examples.append(replace(example, mention_indices=mention_indices))
        labels = np.r_[labels, offset + mentions.groupby(["doc_index", "chain_index"]).ngroup()]
    return examples, labels
