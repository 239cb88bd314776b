"""Train the tagger that finds and types entity mentions in raw text."""

from cdecr.data import schemas
from cdecr.models.entities.detection import train_entity_detector
from stages.common.context import StageContext
from stages.common.entity_inputs import read_entity_split
from stages.common.entity_layout import skip_without_annotations


def main(context: StageContext) -> None:
    if skip_without_annotations(context, "entity_detector"):
        return
    train = read_entity_split(context, "train")
    annotated_spans = train.layout.read_table(schemas.ANNOTATED_SPANS, "train")
    detector = train_entity_detector(
        train.tokens, train.discourse_states, train.entity_mentions, annotated_spans, context.params.entity_detector
    )
    detector.save(context.get_weights_path("entity_detector"))
