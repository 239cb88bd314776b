"""Score the participants and locations of events. docs/participants.md describes the settings."""

import pandas as pd

from cdecr.config import SubtopicsConfig
from cdecr.data import schemas
from cdecr.models.entities.argument_metrics import count_gold_arguments, score_arguments
from cdecr.models.entities.mention_spans import trim_mentions
from cdecr.models.events.arguments.model import ArgumentScorer
from cdecr.models.events.lemma_baseline import cluster_by_lemma, tune_lemma_baseline
from cdecr.models.subtopics import DocumentTfidf
from cdecr.results.linked_entities import add_linked_entities
from cdecr.results.result import Result
from cdecr.runtime.files import write_json
from stages.common.argument_inputs import has_argument_labels, read_gold_arguments, read_gold_events
from stages.common.context import SCORED_SPLITS, StageContext
from stages.common.entity_inputs import EntitySplit, predict_entity_mentions, read_entity_split


def main(context: StageContext) -> None:
    metrics = {}
    if has_argument_labels(context):
        splits = {name: read_entity_split(context, name) for name in SCORED_SPLITS}
        gold_clusters = read_gold_events(splits["dev"]).cluster_id.to_numpy(int)
        baseline_config = tune_lemma_baseline(
            splits["dev"].collection, gold_clusters, context.params.subtopics, context.params.lemma_baseline
        )
        metrics["arguments"] = {name: score_split(context, split, baseline_config) for name, split in splits.items()}
    write_json(context.directory / "argument_scores.json", metrics)


def score_split(context: StageContext, split: EntitySplit, baseline_config: SubtopicsConfig) -> dict[str, object]:
    """Return the scores of the gold event mentions of `split`, by setting. `baseline_config` is for their clusters."""
    collection = split.collection
    scorer = ArgumentScorer.load(context.get_weights_path("argument_scorer"))
    gold_arguments = read_gold_arguments(context, split)
    gold_entities = trim_mentions(collection, split.entity_mentions)
    entity_clusters = split.layout.read_table(schemas.CLUSTERS, split.name)[["doc_id", "mention_id", "cluster_id"]]
    predicted_entities = predict_entity_mentions(context, split).merge(entity_clusters)
    lemma_events = cluster_by_lemma(collection, DocumentTfidf.from_collection(collection), baseline_config)
    single_mentions = collection.mentions.assign(cluster_id=collection.mentions.index.astype(str))
    settings = {
        "predicted": (lemma_events, predicted_entities),
        "without_vote": (single_mentions, predicted_entities),
        "gold_events": (read_gold_events(split), predicted_entities),
        "gold_entities": (lemma_events, gold_entities),
    }
    scores: dict[str, object] = {**count_gold_arguments(gold_arguments)}
    for name, (event_mentions, entity_mentions) in settings.items():
        result = predict_result(split, scorer, event_mentions, entity_mentions)
        locations = result.events.dropna(subset="location_id").rename(columns={"location_id": "entity_id"})
        links = pd.concat([result.participants, locations.assign(role="location")])
        event_ids = event_mentions.cluster_id.tolist()
        scores[name] = score_arguments(links, event_ids, result.entity_mentions, gold_entities, gold_arguments)
    return scores


def predict_result(
    split: EntitySplit, scorer: ArgumentScorer, event_mentions: pd.DataFrame, entity_mentions: pd.DataFrame
) -> Result:
    """Return the entity tables that a user would get, given the `cluster_id`s of both tables of mentions."""
    arguments = scorer.predict_arguments(split.tokens, split.discourse_states, event_mentions, entity_mentions)
    arguments = arguments.join(event_mentions[["doc_id", "mention_id"]], on="mention_index")
    arguments = arguments.join(entity_mentions.mention_id.rename("entity_mention_id"), on="entity_mention_index")
    events = event_mentions.groupby("cluster_id").size().reset_index(name="mentions")
    result = Result(
        split.collection.documents, event_mentions.assign(kind="event"), events, schemas.STORIES.build_frame()
    )
    sentence_bounds = split.collection.sentences[["start", "end"]].add_prefix("sentence_")
    return add_linked_entities(result, entity_mentions.join(sentence_bounds, on="sentence_index"), arguments)
