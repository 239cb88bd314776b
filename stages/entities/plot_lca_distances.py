"""Count DistLCA by kind of mention pair on train, in the gold trees if there are any."""

from cdecr.data import schemas
from cdecr.models.entities.distance_statistics import count_lca_distances, find_nearest_antecedents
from cdecr.runtime.files import write_text
from stages.common.context import ENTITY_SPLIT, StageContext


def main(context: StageContext) -> None:
    collection = context.read_input_collection(ENTITY_SPLIT)
    gold_clusters = collection.get_cluster_ids(context.read_table(schemas.LABELS, "train"))
    mention_types = context.read_table(schemas.MENTION_TYPES, ENTITY_SPLIT).type
    trees = context.read_table(schemas.GOLD_TREES, ENTITY_SPLIT)
    if trees.empty:
        trees = context.read_table(schemas.DOCUMENT_TREES, ENTITY_SPLIT)
    counts = count_lca_distances(collection, trees, find_nearest_antecedents(collection, gold_clusters, mention_types))
    write_text(context.metrics_path.with_name(f"{context.name}-distances.csv"), counts.to_csv(index=False))
