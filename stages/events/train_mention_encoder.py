"""Train the mention encoder, if it is enabled."""

from cdecr.data import schemas
from stages.common.context import ENCODER_TRAIN_SPLIT, StageContext, write_disabled_marker
lazy from cdecr.models.events.mention_encoder.dataset import build_examples
lazy from cdecr.models.events.mention_encoder.training import train_mention_encoder
lazy from cdecr.models.subtopics import DocumentTfidf
lazy from cdecr.nn.encoder import TransformerEncoder
lazy from cdecr.nn.tokenization import TokenizedCollection
lazy from stages.common.checkpoints import open_checkpoint


def main(context: StageContext) -> None:
    config = context.params.mention_encoder
    if not config.enabled:
        write_disabled_marker(context, "mention_encoder", "mention_encoder.enabled is false.")
        return
    encoder = TransformerEncoder(context.params.encoder)
    collection = context.read_input_collection(ENCODER_TRAIN_SPLIT)
    labels = context.read_table(schemas.LABELS, ENCODER_TRAIN_SPLIT)
    groups = context.read_table(schemas.GROUPS, ENCODER_TRAIN_SPLIT)
    examples = build_examples(TokenizedCollection.from_collection(collection, encoder), encoder, labels, groups, config)
    document_tfidf = DocumentTfidf.from_collection(collection)
    with open_checkpoint(context, "train_mention_encoder", ENCODER_TRAIN_SPLIT, encoder) as checkpoint:
        model = train_mention_encoder(examples, document_tfidf, encoder, config, checkpoint)
        model.save(context.get_weights_path("mention_encoder"))
