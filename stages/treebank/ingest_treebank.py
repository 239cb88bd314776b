"""Read a treebank into tables, with its gold trees in a separate one."""

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.io.corpora.loading import read_treebank
from cdecr.io.corpora.tables import build_gold_tree_table, sort_like_collection
from stages.common.context import StageContext
from stages.common.locations import DOWNLOAD_DIRECTORY


def main(context: StageContext) -> None:
    splits = read_treebank(context.params.format, context.params.source, DOWNLOAD_DIRECTORY, context.params.genres)
    for split, documents in splits.items():
        collection = Collection.from_documents(documents)
        context.write_collection(split, collection)
        gold_trees = build_gold_tree_table(sort_like_collection(documents, collection))
        context.write_table(schemas.GOLD_TREES, split, gold_trees)
