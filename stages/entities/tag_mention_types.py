"""Tag each mention as a pronoun, a name or neither."""

from cdecr.data import schemas
from cdecr.models.entities.features.mention_types import NamedEntityTagger, tag_mention_types
from stages.common.context import ENTITY_SPLIT, StageContext


def main(context: StageContext) -> None:
    model_name = context.params.mention_types.model
    tagger = NamedEntityTagger(model_name, context.params.encoder) if model_name else None
    mention_types = tag_mention_types(context.read_input_collection(ENTITY_SPLIT), tagger)
    context.write_table(schemas.MENTION_TYPES, ENTITY_SPLIT, mention_types)
