"""Score the segmenter, and the parser on gold and on predicted EDUs."""

import pandas as pd

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.models.discourse.inference import build_single_document_texts, parse_texts
from cdecr.models.discourse.parser import Parser
from cdecr.runtime.files import write_json
from cdecr.scoring.parseval import Parse, build_parses, score_parseval, score_segmentation
from stages.common.context import SCORED_SPLITS, StageContext


def main(context: StageContext) -> None:
    parser = Parser.load(context.get_weights_path("parser"))
    metrics = {}
    for split in SCORED_SPLITS:
        collection = context.read_input_collection(split)
        gold_edus = context.read_table(schemas.GOLD_EDUS, split)
        gold = build_parses(gold_edus, context.read_table(schemas.GOLD_TREES, split))
        end_to_end = _predict_parses(collection, context.read_table(schemas.EDUS, split), parser)
        metrics[split] = {
            "segmentation": score_segmentation(gold, end_to_end),
            "gold_edus": score_parseval(gold, _predict_parses(collection, gold_edus, parser)),
            "end_to_end": score_parseval(gold, end_to_end),
        }
    write_json(context.metrics_path, metrics)


def _predict_parses(collection: Collection, edus: pd.DataFrame, parser: Parser) -> list[Parse]:
    return build_parses(edus, parse_texts(collection, edus, build_single_document_texts(collection), parser))
