"""Train the scorer of entity chains in different documents, on gold mentions with predicted types and chains."""

import pandas as pd

from cdecr.models.entities.linking.scorer import train_entity_linker
from cdecr.models.subtopics import DocumentTfidf, cluster_subtopics
from stages.common.context import StageContext
from stages.common.entity_inputs import predict_entity_mentions, read_entity_split
from stages.common.entity_layout import skip_without_annotations


def main(context: StageContext) -> None:
    if skip_without_annotations(context, "entity_linker"):
        return
    train = read_entity_split(context, "train")
    gold = train.entity_mentions
    document_tfidf = DocumentTfidf.from_collection(train.collection)
    linker = train_entity_linker(
        predict_entity_mentions(context, train, gold),
        train.collection,
        document_tfidf,
        cluster_subtopics(train.collection, document_tfidf, context.params.subtopics),
        pd.factorize(gold.cluster_id)[0],
        context.params.entity_linker,
    )
    linker.save(context.get_weights_path("entity_linker"))
