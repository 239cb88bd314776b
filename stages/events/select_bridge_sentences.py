"""Select the bridge between each two documents that have a selected pair."""

from cdecr.data import schemas
from cdecr.models.bridges.selection import build_document_pairs, select_bridges
from cdecr.models.coherence.rgcn import CoherenceModel, NodeFeatures
from stages.common.context import StageContext, open_treebank
lazy from cdecr.models.bridges.summary_baseline import Summarizer, build_summary_bridges
lazy from cdecr.models.discourse.segmenter import Segmenter
lazy from cdecr.nn.encoder import TransformerEncoder


def main(context: StageContext) -> None:
    if context.params.bridges.selection_method == "summary":
        _write_summary_bridges(context)
    else:
        _write_sentence_bridges(context)


def _write_sentence_bridges(context: StageContext) -> None:
    model = CoherenceModel.load(context.get_weights_path("coherence"))
    for split in context.all_splits:
        collection = context.read_collection(split)
        bridges = select_bridges(
            collection,
            context.read_table(schemas.SUBTOPICS, split),
            context.read_table(schemas.SELECTED_PAIRS, split),
            NodeFeatures.from_collection(collection, context.read_table(schemas.SENTENCE_EMBEDDINGS, split)),
            model,
            context.params.bridges,
        )
        context.write_table(schemas.BRIDGES, split, bridges)
        context.write_table(schemas.SUMMARIES, split, schemas.SUMMARIES.build_frame())


def _write_summary_bridges(context: StageContext) -> None:
    encoder = TransformerEncoder(context.params.encoder)
    segmenter = Segmenter.load(open_treebank(context).get_weights_path("segmenter"))
    summarizer = Summarizer(context.params.bridges.summarizer, context.params.encoder)
    for split in context.all_splits:
        collection = context.read_collection(split)
        document_pairs = build_document_pairs(
            collection, context.read_table(schemas.SUBTOPICS, split), context.read_table(schemas.SELECTED_PAIRS, split)
        )
        summaries, bridges = build_summary_bridges(collection, document_pairs, summarizer, encoder, segmenter)
        context.write_table(schemas.BRIDGES, split, bridges)
        context.write_table(schemas.SUMMARIES, split, summaries)
