"""Parse each document, by cross-fitting if the parser was trained on it."""

from cdecr.data import schemas
from cdecr.models.discourse.cross_fitting import TreebankModels, predict_out_of_fold_trees
from cdecr.models.discourse.parser import Parser
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.nn.encoder import TransformerEncoder
from stages.common.context import ENTITY_SPLIT, StageContext, open_treebank


def main(context: StageContext) -> None:
    fold_count = context.params.entity_trees.fold_count
    if fold_count is None:
        context.write_table(schemas.DOCUMENT_TREES, ENTITY_SPLIT, schemas.DOCUMENT_TREES.build_frame())
        return
    treebank = open_treebank(context)
    models = TreebankModels(
        Segmenter.load(treebank.get_weights_path("segmenter")),
        Parser.load(treebank.get_weights_path("parser")),
        treebank.read_input_collection("train"),
        treebank.read_table(schemas.GOLD_TREES, "train"),
        treebank.params.segmenter,
        treebank.params.parser,
    )
    encoder = TransformerEncoder(context.params.encoder)
    trees = predict_out_of_fold_trees(context.read_input_collection(ENTITY_SPLIT), encoder, models, fold_count)
    context.write_table(schemas.DOCUMENT_TREES, ENTITY_SPLIT, trees)
