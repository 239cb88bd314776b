"""X-AMR's arguments are free text. This module finds the gold entities that they name, for training and scoring."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cache

import pandas as pd

from cdecr.algorithms.lexical import extract_content_lemmas, lemmatize_word
from cdecr.io.corpora.dependency_roles import NO_ROLE, RoleLabel
from cdecr.io.corpora.xamr import ArgumentLabels
from cdecr.models.entities.features.surface_form import SurfaceForm, get_pronoun_form

_LOCATION_TYPES = ("location", "other")  # "Boston" must not match the team "Boston Celtics"


@dataclass(frozen=True)
class GoldArgument:
    """An argument, with the gold entities that fit its text equally well. There are none if no text mentions it."""

    role: str
    entity_ids: frozenset[str]


type GoldArguments = dict[int, list[GoldArgument]]  # by `mention_index`, for the labeled event mentions


def ground_arguments(
    labels: ArgumentLabels, event_mentions: pd.DataFrame, entity_mentions: pd.DataFrame
) -> GoldArguments:
    """Return `labels` with their entities, among those of the documents that mention the same event.

    Args:
        event_mentions: `doc_id`, `mention_id` and the gold `cluster_id`.
        entity_mentions: `doc_id`, `text`, `type` and the gold `cluster_id`.
    """
    texts_by_entity = entity_mentions.groupby("cluster_id").text.agg(set).to_dict()
    location_ids = set(entity_mentions.cluster_id[entity_mentions.type.isin(_LOCATION_TYPES)])
    document_entities = entity_mentions[["doc_id", "cluster_id"]].rename(columns={"cluster_id": "entity_id"})
    event_entities = event_mentions[["doc_id", "cluster_id"]].drop_duplicates().merge(document_entities)
    entity_ids_by_event = event_entities.groupby("cluster_id").entity_id.agg(set).to_dict()

    @cache
    def find_entities(text: str, role: str, event_id: str) -> frozenset[str]:
        entity_ids = entity_ids_by_event.get(event_id, set())
        names = [text]
        if role == "location":  # each part of "Paris, France" is right
            entity_ids = entity_ids & location_ids
            names = text.split(",")
        candidates = {entity_id: texts_by_entity[entity_id] for entity_id in entity_ids}
        return frozenset({*_select_entities(name, candidates) for name in names})

    arguments: GoldArguments = {}
    for index, mention in enumerate(event_mentions.itertuples()):
        if (key := (mention.doc_id, mention.mention_id)) in labels:
            arguments[index] = [
                GoldArgument(role, find_entities(text, role, mention.cluster_id)) for role, text in labels[key]
            ]
    return arguments


def iterate_role_labels(
    arguments: GoldArguments, event_mentions: pd.DataFrame, entity_mentions: pd.DataFrame
) -> Iterator[RoleLabel]:
    """Yield a label for each event mention in `arguments` and each entity mention of its sentence.

    The nearest mention of an argument has its role, and the others may have it.
    """
    mentions_by_sentence = defaultdict(list)
    for entity in entity_mentions.itertuples():
        mentions_by_sentence[entity.sentence_index].append(entity)
    for index, event in enumerate(event_mentions.itertuples()):
        if index not in arguments:
            continue
        candidates = sorted(
            (max(entity.start - event.end, event.start - entity.end), entity.start, entity.end, entity.cluster_id)
            for entity in mentions_by_sentence[event.sentence_index]
        )
        matched_arguments: set[GoldArgument] = set()
        for _, start, end, entity_id in candidates:
            matches = {argument for argument in arguments[index] if entity_id in argument.entity_ids}
            roles = frozenset(argument.role for argument in matches)
            is_nearest = not matches <= matched_arguments
            yield event.doc_id, event.start, event.end, start, end, roles if is_nearest else roles | NO_ROLE
            matched_arguments |= matches


def _select_entities(text: str, texts_by_entity: Mapping[str, Set[str]]) -> frozenset[str]:
    """Return the entities with a mention that is most similar to `text`, and whose head word is in it."""
    similarities = {
        entity_id: max(_compute_similarity(text, mention_text) for mention_text in mention_texts)
        for entity_id, mention_texts in texts_by_entity.items()
    }
    max_similarity = max(similarities.values(), default=0)
    return frozenset(entity_id for entity_id, similarity in similarities.items() if similarity == max_similarity > 0)


def _compute_similarity(argument_text: str, mention_text: str) -> int:
    """Return the count of shared lemmas, where a shared head outweighs the rest, or 0 if the texts do not match."""
    argument_head, argument_lemmas = _lemmatize_phrase(argument_text)
    mention_head, mention_lemmas = _lemmatize_phrase(mention_text)
    if get_pronoun_form(mention_text) or not (mention_head in argument_lemmas or argument_head in mention_lemmas):
        return 0
    return len(argument_lemmas & mention_lemmas) + len(argument_lemmas) * (argument_head == mention_head)


@cache
def _lemmatize_phrase(text: str) -> tuple[str, frozenset[str]]:
    head = lemmatize_word(SurfaceForm.from_text(text).head)
    return head, frozenset([head, *extract_content_lemmas(text)])
