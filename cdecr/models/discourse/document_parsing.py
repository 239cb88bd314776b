"""Encoding, segmenting and parsing single documents."""

import pandas as pd
from torch import Tensor

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.models.discourse.inference import build_single_document_texts, parse_texts
from cdecr.models.discourse.parser import Parser
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.hidden_states import compute_hidden_states
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.runtime.progress import track_progress


def parse_documents(
    collection: Collection, encoder: TransformerEncoder, segmenter: Segmenter, parser: Parser
) -> pd.DataFrame:
    """Return the `DOCUMENT_TREES` table of `collection`, which is encoded one part at a time."""
    tables = [schemas.DOCUMENT_TREES.build_frame()]
    for part in track_progress(collection.split_by_size(), "Parsing documents"):
        tokens = TokenizedCollection.from_collection(part, encoder)
        hidden_states = compute_discourse_states(tokens, encoder)
        tables.append(predict_document_trees(tokens, hidden_states, segmenter, parser))
    return pd.concat(tables, ignore_index=True)


def compute_discourse_states(
    tokens: TokenizedCollection, encoder: TransformerEncoder, description: str | None = None
) -> Tensor:
    """Return [token, hidden size]: the mean of the `encoder`'s `discourse_layer_range`, in document context.

    `description` labels the progress bar.
    """
    doc_indices = tokens.collection.sentences.doc_index.to_numpy()
    layer_ranges = [encoder.config.discourse_layer_range]
    [hidden_states] = compute_hidden_states(encoder, tokens, doc_indices, layer_ranges, description)
    return hidden_states


def predict_document_trees(
    tokens: TokenizedCollection, hidden_states: Tensor, segmenter: Segmenter, parser: Parser
) -> pd.DataFrame:
    """Return the `DOCUMENT_TREES` table of `tokens.collection`, from the `hidden_states` of its tokens."""
    collection = tokens.collection
    edus = segmenter.segment_edus(tokens, hidden_states)
    trees = parse_texts(collection, edus, build_single_document_texts(collection), parser)
    edu_starts = edus.groupby("doc_index").start.agg(list)
    return schemas.DOCUMENT_TREES.conform_frame(trees.assign(doc_id=collection.documents.doc_id, starts=edu_starts))
