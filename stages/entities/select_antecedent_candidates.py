"""Select the candidate antecedents of each mention, and compute the features of mentions and pairs."""

from cdecr.data import schemas
from cdecr.models.entities.features.candidates import select_antecedent_candidates
from stages.common.context import ENTITY_SPLIT, StageContext


def main(context: StageContext) -> None:
    mention_features, candidates = select_antecedent_candidates(
        context.read_input_collection(ENTITY_SPLIT),
        context.read_table(schemas.TOKEN_EMBEDDINGS, ENTITY_SPLIT),
        context.read_table(schemas.SPEAKERS, ENTITY_SPLIT).speaker.to_numpy(),
        context.params.antecedents,
    )
    context.write_table(schemas.MENTION_FEATURES, ENTITY_SPLIT, mention_features)
    context.write_table(schemas.ANTECEDENT_CANDIDATES, ENTITY_SPLIT, candidates)
