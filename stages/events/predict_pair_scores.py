"""Score the selected pairs of dev and test with the cross-encoder."""

from cdecr.data import schemas
from cdecr.models.events.cross_encoder.model import CrossEncoder, predict_pair_scores
from cdecr.models.events.cross_encoder.passages import Passages
from cdecr.models.events.cross_encoder.sequences import attach_sequence_ids, build_sequences
from cdecr.runtime.parallel import create_executor
from stages.common.context import StageContext
from stages.common.event_inputs import load_cross_encoder_backbone, read_bridge_collection


def main(context: StageContext) -> None:
    encoder = load_cross_encoder_backbone(context)
    model = CrossEncoder.load(context.get_weights_path("cross_encoder"))
    with create_executor(context.params.scheduler) as executor:
        for split in context.resolved_splits:
            pairs = attach_sequence_ids(
                context.read_table(schemas.TREE_FEATURES, split), context.read_table(schemas.SELECTED_PAIRS, split)
            )
            collection = read_bridge_collection(context, split)
            passages = Passages.from_collection(collection, encoder, context.params.passages)
            sequences = build_sequences(passages, pairs, context.read_table(schemas.BRIDGES, split))
            scores = predict_pair_scores(pairs, sequences, encoder, model, executor=executor)
            context.write_table(schemas.CROSS_ENCODER_SCORES, split, scores)
