"""Fit the state regressor to a sample of the training documents, if it is enabled."""

import numpy as np

from cdecr.errors import ConfigError
from stages.common.context import ENCODER_TRAIN_SPLIT, StageContext, write_disabled_marker
lazy from cdecr.models.embedder import compute_frozen_states, list_layer_ranges
lazy from cdecr.models.embedding import PART_CHARACTERS
lazy from cdecr.models.events.mention_encoder.model import MentionEncoder
lazy from cdecr.models.state_regression import fit_state_regressor
lazy from cdecr.nn.encoder import TransformerEncoder
lazy from cdecr.nn.tokenization import TokenizedCollection
lazy from cdecr.runtime.progress import track_progress


def main(context: StageContext) -> None:
    config = context.params.state_regressor
    if not config.enabled:
        write_disabled_marker(context, "state_regressor", "state_regressor.enabled is false.")
        return
    if not context.params.mention_encoder.enabled:
        raise ConfigError("state_regressor.enabled is true, which needs mention_encoder.enabled: true.")
    encoder = TransformerEncoder(context.params.encoder)
    mention_encoder = MentionEncoder.load(context.get_weights_path("mention_encoder"))
    collection = context.read_input_collection(ENCODER_TRAIN_SPLIT)
    shuffled_indices = np.random.default_rng(config.seed).permutation(len(collection.documents))
    sample_indices = collection.partition_doc_indices(shuffled_indices, config.character_count)[0]
    parts = collection.select_documents(np.sort(sample_indices)).split_by_size(PART_CHARACTERS)

    layer_ranges = list_layer_ranges(encoder, context.params.embeddings)
    batches = []
    for part in track_progress(parts, "Encoding"):
        tokens = TokenizedCollection.from_collection(part, encoder)
        _, *adapted_states = mention_encoder.encode_tokens(encoder, tokens, True, layer_ranges)
        batches.append((adapted_states, compute_frozen_states(encoder, tokens, context.params.embeddings)))
    fit_state_regressor(batches, config.l2_penalty).save(context.get_weights_path("state_regressor"))
