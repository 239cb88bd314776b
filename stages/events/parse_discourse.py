"""Parse each coherent text: two documents with their bridge, or a single document."""

from cdecr.data import schemas
from cdecr.models.discourse.inference import parse_texts
from cdecr.models.discourse.parser import Parser
from stages.common.context import StageContext, open_treebank
from stages.common.event_inputs import read_bridge_collection, read_bridge_edus


def main(context: StageContext) -> None:
    parser = Parser.load(open_treebank(context).get_weights_path("parser"))
    for split in context.all_splits:
        texts = context.read_table(schemas.BRIDGES, split)
        trees = parse_texts(read_bridge_collection(context, split), read_bridge_edus(context, split), texts, parser)
        context.write_table(schemas.TREES, split, trees)
