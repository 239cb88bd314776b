"""Read a corpus of entities into one collection, with its folds, labels and gold trees in separate tables."""

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.document import SPLITS
from cdecr.data.labels import build_label_table
from cdecr.io.corpora.loading import read_entity_corpus
from cdecr.io.corpora.tables import (
    build_fold_table,
    build_gold_tree_table,
    build_speaker_table,
    list_unique_documents,
    sort_like_collection,
)
from stages.common.context import ENTITY_SPLIT, StageContext
from stages.common.locations import DOWNLOAD_DIRECTORY


def main(context: StageContext) -> None:
    folds = read_entity_corpus(
        context.params.format, context.params.source, DOWNLOAD_DIRECTORY, context.params.genres, context.params.folds
    )
    documents = list_unique_documents(folds)
    collection = Collection.from_documents(documents)
    documents = sort_like_collection(documents, collection)
    context.write_collection(ENTITY_SPLIT, collection)
    context.write_table(schemas.SPEAKERS, ENTITY_SPLIT, build_speaker_table(documents))
    context.write_table(schemas.GOLD_TREES, ENTITY_SPLIT, build_gold_tree_table(documents))
    context.write_table(schemas.FOLDS, ENTITY_SPLIT, build_fold_table(folds, collection))
    for split in SPLITS:
        context.write_table(schemas.LABELS, split, build_label_table(list_unique_documents(folds, [split])))
