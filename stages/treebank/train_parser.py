"""Train the discourse parser on gold EDUs and trees."""

from cdecr.data import schemas
from cdecr.models.discourse.training import train_parser
from stages.common.context import StageContext


def main(context: StageContext) -> None:
    parser = train_parser(
        context.read_input_collection("train"),
        context.read_table(schemas.GOLD_EDUS, "train"),
        context.read_table(schemas.GOLD_TREES, "train"),
        context.params.parser,
    )
    parser.save(context.get_weights_path("parser"))
