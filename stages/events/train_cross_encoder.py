"""Train the cross-encoder, or copy the one that `cross_encoder.pretrained` names."""

from pathlib import Path

from cdecr.data import schemas
from cdecr.models.events.cross_encoder.auxiliary_losses import AuxiliaryLabels
from cdecr.models.events.cross_encoder.model import CrossEncoder
from cdecr.models.events.cross_encoder.passages import Passages
from cdecr.models.events.cross_encoder.sequences import attach_sequence_ids, build_sequences
from cdecr.models.events.cross_encoder.training import train_cross_encoder
from cdecr.models.events.pair_sampling import sample_pairs_by_lemma
from stages.common.checkpoints import open_checkpoint
from stages.common.context import StageContext
from stages.common.event_inputs import load_cross_encoder_backbone, read_bridge_collection, read_gold_clusters


def main(context: StageContext) -> None:
    config = context.params.cross_encoder
    weights_path = context.get_weights_path("cross_encoder")
    if config.pretrained is not None:
        CrossEncoder.load(Path(config.pretrained)).save(weights_path)
        return

    encoder = load_cross_encoder_backbone(context)
    collection = read_bridge_collection(context, "train")
    gold_clusters = read_gold_clusters(context, "train")
    pairs = attach_sequence_ids(
        context.read_table(schemas.TREE_FEATURES, "train"), context.read_table(schemas.SELECTED_PAIRS, "train")
    )
    if config.pair_sampling == "lemma":
        pairs = sample_pairs_by_lemma(collection, pairs, gold_clusters)
    passages = Passages.from_collection(collection, encoder, context.params.passages)
    sequences = build_sequences(passages, pairs, context.read_table(schemas.BRIDGES, "train"))
    auxiliary_labels = AuxiliaryLabels(
        passages, context.read_table(schemas.EVENT_TYPES, "train"), context.read_table(schemas.ENTITY_LABELS, "train")
    )
    with open_checkpoint(context, "train_cross_encoder", "train", encoder) as checkpoint:
        model = train_cross_encoder(pairs, sequences, gold_clusters, auxiliary_labels, encoder, config, checkpoint)
        model.save(weights_path)
