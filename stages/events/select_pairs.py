"""Select the mention pairs that the cross-encoder scores, within its token budget."""

from cdecr.data import schemas
from cdecr.models.events.conflicts.table import drop_conflicting_pairs
from cdecr.models.events.cross_encoder.pair_selection import compute_token_budget, select_pairs
from cdecr.models.events.cross_encoder.passages import Passages
from stages.common.context import StageContext
from stages.common.event_inputs import load_cross_encoder_backbone


def main(context: StageContext) -> None:
    config = context.params.pair_selection
    encoder = load_cross_encoder_backbone(context)
    for split in context.all_splits:
        passages = Passages.from_collection(context.read_collection(split), encoder, context.params.passages)
        scores = context.read_table(schemas.COARSE_SCORES, split)
        if split == "train":
            is_trained = context.params.cross_encoder.pretrained is None
            token_budget: float = context.params.cross_encoder.max_training_tokens if is_trained else 0
            pairs = select_pairs(passages, scores, config.min_coarse_probability, token_budget)
        else:
            scores = drop_conflicting_pairs(scores, context.read_table(schemas.CONFLICTS, split))
            token_budget = compute_token_budget(passages, config)
            pairs = select_pairs(passages, scores, config.min_coarse_probability, token_budget, config.merge_threshold)
        context.write_table(schemas.SELECTED_PAIRS, split, pairs)
