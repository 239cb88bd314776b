"""Train the coarse scorer, and score every candidate pair with it."""

from cdecr.data import schemas
from cdecr.models.events.coarse_scorer.model import predict_coarse_scores, predict_generic_mentions
from cdecr.models.events.coarse_scorer.training import train_coarse_scorer
from stages.common.context import StageContext
from stages.common.event_inputs import read_gold_clusters


def main(context: StageContext) -> None:
    mentions = context.read_table(schemas.MENTIONS, "train")
    labels = mentions.merge(context.read_table(schemas.LABELS, "train"), "left", ["doc_id", "mention_id"])
    model = train_coarse_scorer(
        context.read_table(schemas.PAIR_FEATURES, "train"),
        context.read_table(schemas.TRIGGER_EMBEDDINGS, "train"),
        read_gold_clusters(context, "train"),
        (labels.cluster_id == context.params.generic_cluster).to_numpy(bool),
        context.params.coarse_scorer,
    )
    model.save(context.get_weights_path("coarse_scorer"))
    for split in context.all_splits:
        trigger_embeddings = context.read_table(schemas.TRIGGER_EMBEDDINGS, split)
        scores = predict_coarse_scores(
            context.iterate_row_groups(schemas.PAIR_FEATURES, split), trigger_embeddings, model
        )
        context.write_table(schemas.COARSE_SCORES, split, scores)
        context.write_table(schemas.GENERIC_MENTIONS, split, predict_generic_mentions(trigger_embeddings, model))
