"""Train the coherence model, and measure how it ranks sentence orders on dev."""

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.models.coherence.rgcn import NodeFeatures
from cdecr.models.coherence.training import compute_ranking_accuracy, train_coherence_model
from cdecr.runtime.files import write_json
from stages.common.context import StageContext


def main(context: StageContext) -> None:
    config = context.params.coherence
    model = train_coherence_model(*_read_graph_inputs(context, "train"), config)
    model.save(context.get_weights_path("coherence"))
    accuracy = compute_ranking_accuracy(*_read_graph_inputs(context, "dev"), model, config)
    write_json(context.directory / "coherence_scores.json", accuracy)


def _read_graph_inputs(context: StageContext, split: str) -> tuple[Collection, NodeFeatures]:
    collection = context.read_collection(split)
    return collection, NodeFeatures.from_collection(collection, context.read_table(schemas.SENTENCE_EMBEDDINGS, split))
