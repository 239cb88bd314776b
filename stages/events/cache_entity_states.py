"""Encode the documents of `entity_annotations` once, like raw text, and store three states for each token."""

import numpy as np
import torch

from cdecr.data import schemas
from cdecr.models.embedder import DEEP_TRIGGER, DISCOURSE, SHALLOW_TRIGGER, EncodedPart
from cdecr.models.embedding import PART_CHARACTERS
from cdecr.models.events.mention_encoder.model import MentionEncoder
from cdecr.models.state_regression import StateRegressor
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.runtime.progress import track_progress
from stages.common.context import StageContext
from stages.common.entity_layout import list_entity_splits, open_entity_layout, skip_without_annotations


def main(context: StageContext) -> None:
    if skip_without_annotations(context, "entities/token_embeddings"):
        return
    layout = open_entity_layout(context)
    encoder = TransformerEncoder(context.params.encoder)
    mention_encoder = None
    regressor = None
    if context.get_weights_path("state_regressor").exists():
        mention_encoder = MentionEncoder.load(context.get_weights_path("mention_encoder"))
        regressor = StateRegressor.load(context.get_weights_path("state_regressor"))
    for split in list_entity_splits(context):
        collection = layout.read_input_collection(split)
        states = []
        for part in track_progress(collection.split_by_size(PART_CHARACTERS), f"Encoding {split}"):
            encoded = EncodedPart.from_collection(
                part, encoder, context.params.embeddings, mention_encoder, regressor, needs_detection=True
            )
            range_states = map(encoded.compute_token_states, (DISCOURSE, SHALLOW_TRIGGER, DEEP_TRIGGER))
            states.append(torch.cat(list(range_states), 1).cpu().numpy())
        tokens = TokenizedCollection.from_collection(collection, encoder)
        layout.write_table(schemas.TOKEN_EMBEDDINGS, split, tokens.to_table(np.concatenate(states)))
