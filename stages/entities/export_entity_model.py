"""Collect the first fold's ranker and its settings in a directory that `cdecr resolve --entity-model` takes."""

import json

from cdecr.inference.entity_model import EntitySettings, write_entity_model
from cdecr.runtime.files import read_text
from stages.common.context import TREEBANK_WEIGHTS, StageContext, open_treebank


def main(context: StageContext) -> None:
    params_by_fold = json.loads(read_text(context.clustering_path))
    fold_index = next(iter(params_by_fold))
    settings = EntitySettings(
        encoder=context.params.encoder,
        token_embeddings=context.params.token_embeddings,
        mention_types=context.params.mention_types,
        antecedents=context.params.antecedents,
        clustering=params_by_fold[fold_index],
    )
    treebank = open_treebank(context)
    weight_paths = {name: treebank.get_weights_path(name) for name in TREEBANK_WEIGHTS}
    weight_paths["ranker"] = context.get_weights_path(f"rankers/{fold_index}")
    write_entity_model(context.model_directory, weight_paths, settings)
