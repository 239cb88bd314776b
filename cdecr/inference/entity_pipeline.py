"""The entity stages of the pipeline, chained in memory with a trained model."""

import numpy as np
import pandas as pd

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.inference.entity_model import EntityModel
from cdecr.models.discourse.document_parsing import parse_documents
from cdecr.models.entities.decoding import build_cluster_table
from cdecr.models.entities.features.candidates import select_antecedent_candidates
from cdecr.models.entities.features.mention_types import tag_mention_types
from cdecr.models.entities.features.token_encoding import encode_tokens
from cdecr.models.entities.features.tree_features import extract_lca_features
from cdecr.models.entities.ranker.dataset import build_examples
from cdecr.models.entities.ranker.model import predict_antecedent_scores
from cdecr.runtime.progress import track_progress


def resolve_entities(collection: Collection, model: EntityModel) -> pd.DataFrame:
    """Return the `cluster_id` and `confidence` of each mention of `collection`, in the order of its rows.

    The documents are processed in parts, so that only one part's token embeddings are in memory.
    """
    tables = []
    for part_index, part in enumerate(track_progress(collection.split_by_size(), "Resolving entities")):
        clusters = _resolve_part(part, model)
        tables.append(clusters[["confidence"]].assign(cluster_id=f"{part_index}-" + clusters.cluster_id))
    return pd.concat(tables, ignore_index=True)


def _resolve_part(part: Collection, model: EntityModel) -> pd.DataFrame:
    settings = model.settings
    token_embeddings, attention = encode_tokens(part, model.encoder, settings.token_embeddings)
    speakers = np.full(len(part.sentences), -1)  # an Article has no speaker annotation
    mention_features, pairs = select_antecedent_candidates(part, token_embeddings, speakers, settings.antecedents)
    if model.discourse_modules is not None:
        trees = parse_documents(part, *model.discourse_modules)
        pairs = pairs.join(extract_lca_features(part, trees, pairs)[schemas.LCA_DISTANCE_COLUMNS])
    mentions = mention_features.join(tag_mention_types(part, model.ner_tagger))
    examples = build_examples(part, token_embeddings, attention, mentions, pairs)
    antecedent_scores = predict_antecedent_scores(model.ranker, examples.values())
    return build_cluster_table(part, antecedent_scores, settings.clustering)
