"""The lemma baseline: two mentions corefer if they have the same head lemma and the same subtopic."""

import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.algorithms.lexical import get_head_lemma
from cdecr.config import LemmaBaselineConfig, SubtopicsConfig
from cdecr.data.collection import Collection
from cdecr.models.subtopics import DocumentTfidf, cluster_subtopics
from cdecr.scoring.coreference import score_clusters


def cluster_by_lemma(collection: Collection, document_tfidf: DocumentTfidf, config: SubtopicsConfig) -> pd.DataFrame:
    """Return the mentions of `collection` with a `cluster_id` for each head lemma in each subtopic of `config`."""
    mentions = collection.mentions
    subtopics = cluster_subtopics(collection, document_tfidf, config)
    subtopic_ids = subtopics.subtopic.to_numpy()[mentions.doc_index]
    lemmas = mentions.text.map(get_head_lemma)
    return mentions.assign(cluster_id=mentions.groupby([subtopic_ids, lemmas]).ngroup().astype(str))


def tune_lemma_baseline(
    dev_collection: Collection, gold_clusters: Ints, subtopics_config: SubtopicsConfig, config: LemmaBaselineConfig
) -> SubtopicsConfig:
    """Return `subtopics_config` with the value of `config.thresholds` that has the best CoNLL F1 on `dev_collection`.

    The baseline has no later step that separates similar subtopics, so its best threshold differs from the model's.
    `gold_clusters` has the cluster id of each mention.
    """
    document_tfidf = DocumentTfidf.from_collection(dev_collection)

    def compute_conll(candidate: SubtopicsConfig) -> float:
        cluster_ids = cluster_by_lemma(dev_collection, document_tfidf, candidate).cluster_id
        return score_clusters(gold_clusters, pd.factorize(cluster_ids)[0]).conll

    candidates = [subtopics_config.model_copy(update={"threshold": threshold}) for threshold in config.thresholds]
    return max(candidates, key=compute_conll)
