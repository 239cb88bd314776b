"""Resolving detected entity mentions within their documents, on hidden states that are already computed."""

from dataclasses import replace

import numpy as np
import pandas as pd
from torch import Tensor

from cdecr.algorithms.arrays import Bools, Ints
from cdecr.config import AntecedentsConfig, EntityClusteringParams
from cdecr.data.collection import Collection
from cdecr.models.entities.decoding import decode_clusters
from cdecr.models.entities.features.candidates import select_antecedent_candidates
from cdecr.models.entities.features.mention_types import tag_mention_types
from cdecr.models.entities.linking.names import are_compatible, parse_person_name
from cdecr.models.entities.mention_spans import ENTITY_TYPES, compute_chain_indices, get_span_texts, trim_mentions
from cdecr.models.entities.ranker.dataset import DocumentExample, build_examples
from cdecr.models.entities.ranker.model import MentionRanker, predict_antecedent_scores
from cdecr.models.events.conflicts.tokens import is_common_word
from cdecr.nn.tokenization import TokenizedCollection

ANTECEDENTS = AntecedentsConfig(nearest_count=24, similar_count=8, max_mention_distance=1000)
CLUSTERING = EntityClusteringParams(method="cluster-ranking", threshold=0, singletons=True)
CONFLICT_LOGIT = -1e4  # outweighs the other mentions of a chain


def build_chain_examples(
    tokens: TokenizedCollection, hidden_states: Tensor, mentions: pd.DataFrame
) -> list[DocumentExample]:
    """Return the ranker's input for each document of `tokens` with at least two of `mentions`.

    Args:
        hidden_states: [token, hidden_size].
        mentions: Spans in text order, with a default index.
    """
    spans = trim_mentions(tokens.collection, mentions)
    texts = pd.Series(get_span_texts(tokens.collection, spans), dtype=str)
    collection = replace(tokens.collection, mentions=spans.assign(text=texts))
    token_embeddings = tokens.to_table(hidden_states.cpu().numpy())
    speakers = np.full(len(collection.sentences), -1)
    features, pairs = select_antecedent_candidates(collection, token_embeddings, speakers, ANTECEDENTS)
    features = features.join(tag_mention_types(collection, None))
    return list(build_examples(collection, token_embeddings, None, features, pairs).values())


def resolve_chains(
    tokens: TokenizedCollection, hidden_states: Tensor, mentions: pd.DataFrame, ranker: MentionRanker
) -> Ints:
    """Return the `chain_index` that `ranker` gives each of `mentions`, which have an index as `type`.

    Two persons with different names are in different chains. `build_chain_examples` describes the other arguments.
    """
    scores = predict_antecedent_scores(ranker, build_chain_examples(tokens, hidden_states, mentions))
    scores.loc[_find_name_conflicts(tokens.collection, mentions, scores), "logit"] = CONFLICT_LOGIT
    return compute_chain_indices(mentions.assign(cluster_id=decode_clusters(len(mentions), scores, CLUSTERING)))


def _find_name_conflicts(collection: Collection, mentions: pd.DataFrame, pairs: pd.DataFrame) -> Bools:
    """Return whether each of `pairs` consists of two persons of `mentions` with incompatible names."""
    texts = get_span_texts(collection, mentions)
    proper_words = {text for text in texts if not is_common_word(text.lower())}
    is_person = (mentions.type == ENTITY_TYPES.index("person")).tolist()
    keys = [parse_person_name(text, proper_words).key * flag for text, flag in zip(texts, is_person, strict=True)]
    first_keys = np.array(keys, object)[pairs.first_mention_index]
    second_keys = np.array(keys, object)[pairs.second_mention_index]
    is_conflict = (first_keys != "") & (second_keys != "") & (first_keys != second_keys)
    for row in np.flatnonzero(is_conflict):
        is_conflict[row] = not are_compatible(first_keys[row], second_keys[row], is_person=True)
    return is_conflict
