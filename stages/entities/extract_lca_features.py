"""Compute DistLCA, LeafCoverageLCA and WordCoverageLCA of each candidate pair, in predicted and any gold trees."""

from cdecr.data import schemas
from cdecr.models.entities.features.tree_features import extract_lca_features
from stages.common.context import ENTITY_SPLIT, StageContext


def main(context: StageContext) -> None:
    collection = context.read_input_collection(ENTITY_SPLIT)
    pairs = context.read_table(schemas.ANTECEDENT_CANDIDATES, ENTITY_SPLIT)
    for tree_schema, feature_schema in (
        (schemas.DOCUMENT_TREES, schemas.LCA_FEATURES),
        (schemas.GOLD_TREES, schemas.GOLD_LCA_FEATURES),
    ):
        trees = context.read_table(tree_schema, ENTITY_SPLIT)
        context.write_table(feature_schema, ENTITY_SPLIT, extract_lca_features(collection, trees, pairs))
