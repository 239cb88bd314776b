"""Encode each document once, and store its token embeddings and the attention between its mentions."""

from cdecr.data import schemas
from cdecr.models.entities.features.token_encoding import encode_tokens
from cdecr.nn.encoder import TransformerEncoder
from stages.common.context import ENTITY_SPLIT, StageContext


def main(context: StageContext) -> None:
    config = context.params.token_embeddings
    encoder = TransformerEncoder(context.params.encoder.model_copy(update={"name": config.encoder}))
    token_embeddings, attention = encode_tokens(context.read_input_collection(ENTITY_SPLIT), encoder, config)
    context.write_table(schemas.TOKEN_EMBEDDINGS, ENTITY_SPLIT, token_embeddings)
    context.write_table(schemas.MENTION_ATTENTION, ENTITY_SPLIT, attention)
