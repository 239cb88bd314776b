"""Find the lowest common ancestor and the tree path of each selected mention pair."""

from cdecr.data import schemas
from cdecr.models.discourse.path_features import extract_tree_features
from stages.common.context import StageContext
from stages.common.event_inputs import read_bridge_collection, read_bridge_edus


def main(context: StageContext) -> None:
    for split in context.all_splits:
        features = extract_tree_features(
            read_bridge_collection(context, split),
            read_bridge_edus(context, split),
            context.read_table(schemas.TREES, split),
            context.read_table(schemas.SELECTED_PAIRS, split),
        )
        context.write_table(schemas.TREE_FEATURES, split, features)
