"""Collect the trained weights and their settings in a directory that `cdecr resolve --model` takes."""

from cdecr.config import ClusteringParams
from cdecr.inference.event_model import OPTIONAL_WEIGHTS, REQUIRED_WEIGHTS, EventSettings, write_event_model
from cdecr.inference.model_directory import read_json
from stages.common.context import TREEBANK_WEIGHTS, StageContext, open_treebank


def main(context: StageContext) -> None:
    settings = EventSettings(
        encoder=context.params.encoder,
        subtopics=context.params.subtopics,
        embeddings=context.params.embeddings,
        candidates=context.params.candidates,
        conflicts=context.params.conflicts,
        bridges=context.params.bridges,
        passages=context.params.passages,
        pair_selection=context.params.pair_selection,
        cross_encoder_backbone=context.params.cross_encoder.encoder,
    )
    treebank = open_treebank(context)
    names = [*REQUIRED_WEIGHTS, *(name for name in OPTIONAL_WEIGHTS if context.get_weights_path(name).exists())]
    weight_paths = {name: (treebank if name in TREEBANK_WEIGHTS else context).get_weights_path(name) for name in names}
    clustering = read_json(ClusteringParams, context.clustering_path)
    write_event_model(context.model_directory, weight_paths, settings, clustering)
