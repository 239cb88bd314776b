"""Encode each document once: detect the mentions that are no input, segment it into EDUs, and store the embeddings."""

from cdecr.data import schemas
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.models.embedder import Embedder
from cdecr.models.embedding import embed_collection
from cdecr.models.events.mention_encoder.model import MentionEncoder
from cdecr.models.state_regression import StateRegressor
from cdecr.models.trigger_detection import TriggerDetector
from cdecr.nn.encoder import TransformerEncoder
from cdecr.runtime.parallel import create_executor
from stages.common.context import StageContext, open_treebank
from stages.common.event_inputs import read_unannotated_doc_ids


def main(context: StageContext) -> None:
    detector_path = context.get_weights_path("trigger_detector")
    mention_encoder_path = context.get_weights_path("mention_encoder")
    regressor_path = context.get_weights_path("state_regressor")
    embedder = Embedder(
        TransformerEncoder(context.params.encoder),
        Segmenter.load(open_treebank(context).get_weights_path("segmenter")),
        context.params.embeddings,
        TriggerDetector.load(detector_path) if detector_path.exists() else None,
        MentionEncoder.load(mention_encoder_path) if mention_encoder_path.exists() else None,
        StateRegressor.load(regressor_path) if regressor_path.exists() else None,
    )
    with create_executor(context.params.scheduler) as executor:
        for split in context.all_splits:
            collection = context.read_input_collection(split)
            unannotated_doc_ids = set(read_unannotated_doc_ids(context, split))
            embedded = embed_collection(collection, embedder, unannotated_doc_ids, executor=executor)
            context.write_table(schemas.MENTIONS, split, embedded.collection.mentions)
            context.write_table(schemas.SENTENCE_EMBEDDINGS, split, embedded.sentence_embeddings.to_frame())
            context.write_table(schemas.TRIGGER_EMBEDDINGS, split, embedded.trigger_embeddings.to_frame())
            context.write_table(schemas.MENTION_EMBEDDINGS, split, embedded.mention_embeddings.to_frame())
            context.write_table(schemas.EDUS, split, embedded.edus.to_frame())
