"""The ranker's input: the tables of a collection as tensors, with one example for each document."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from cdecr.data.collection import Collection
from cdecr.nn.layers import stack_vectors

MENTION_TYPES = ("pronoun", "name", "other")

type TensorColumns = dict[str, Tensor]


@dataclass(frozen=True)
class DocumentExample:
    """All inputs of the ranker for one document.

    Attributes:
        mention_indices: The collection's indices of the document's mentions.
        token_embeddings: [token, hidden].
        attention: [mention, NEIGHBOR_COUNT * attention_size].
        mentions: The mention features, and `type` as an index into `MENTION_TYPES`.
        pairs: The pair features, and the two mention indices relative to the document.
    """

    mention_indices: range
    token_embeddings: Tensor
    attention: Tensor
    mentions: TensorColumns
    pairs: TensorColumns


def build_examples(
    collection: Collection,
    token_embeddings: pd.DataFrame,
    attention: pd.DataFrame | None,
    mentions: pd.DataFrame,
    pairs: pd.DataFrame,
) -> dict[int, DocumentExample]:
    """Return an example for each document of `collection` that has a candidate pair, by document index.

    Args:
        token_embeddings: The first table from `encode_tokens`.
        attention: The second table from `encode_tokens`, or None for a ranker without attention features.
        mentions: The table `mention_features`, joined with `mention_types`.
        pairs: The table `antecedent_candidates`, joined with the LCA distances if the ranker uses trees.
    """
    mentions = mentions.assign(type=pd.Index(MENTION_TYPES).get_indexer(mentions.type))
    token_offsets = collection.get_row_offsets(token_embeddings)
    mention_offsets = collection.get_row_offsets(collection.mentions).tolist()
    examples = {}
    for doc_index, (start_mention, end_mention) in enumerate(pairwise(mention_offsets)):
        start_pair, end_pair = np.searchsorted(pairs.second_mention_index, [start_mention, end_mention])
        if start_pair == end_pair:
            continue
        document_pairs = pairs[start_pair:end_pair]
        document_pairs = document_pairs.assign(
            first_mention_index=document_pairs.first_mention_index - start_mention,
            second_mention_index=document_pairs.second_mention_index - start_mention,
        )
        token_rows = slice(token_offsets[doc_index], token_offsets[doc_index + 1])
        document_attention = torch.zeros(end_mention - start_mention, 0)
        if attention is not None:
            document_attention = stack_vectors(attention.attention[start_mention:end_mention])
        examples[doc_index] = DocumentExample(
            mention_indices=range(start_mention, end_mention),
            token_embeddings=stack_vectors(token_embeddings.embedding[token_rows]),
            attention=document_attention,
            mentions=_to_tensor_columns(mentions[start_mention:end_mention]),
            pairs=_to_tensor_columns(document_pairs),
        )
    return examples


def _to_tensor_columns(table: pd.DataFrame) -> TensorColumns:
    return {name: torch.tensor(column.to_numpy()) for name, column in table.items()}
