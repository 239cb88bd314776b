"""The gold arguments of the events of `entity_annotations`."""

from pathlib import Path

import pandas as pd

from cdecr.data import schemas
from cdecr.io.corpora.xamr import read_xamr_arguments
from cdecr.models.entities.argument_labels import GoldArguments, ground_arguments
from stages.common.context import StageContext
from stages.common.entity_inputs import EntitySplit
from stages.common.locations import DOWNLOAD_DIRECTORY


def has_argument_labels(context: StageContext) -> bool:
    """Return whether `context` has both entity annotations and arguments."""
    return context.params.entity_annotations.source is not None and context.params.argument_scorer.source is not None


def read_gold_events(split: EntitySplit) -> pd.DataFrame:
    """Return the event mentions of `split` with their gold `cluster_id`."""
    labels = split.layout.read_table(schemas.LABELS, split.name)
    return split.collection.mentions.assign(cluster_id=split.collection.get_cluster_ids(labels).astype(str))


def read_gold_arguments(context: StageContext, split: EntitySplit) -> GoldArguments:
    """Return the arguments that `argument_scorer.source` gives the event mentions of `split`."""
    labels = read_xamr_arguments(Path(str(context.params.argument_scorer.source)), DOWNLOAD_DIRECTORY)
    return ground_arguments(labels[split.name], read_gold_events(split), split.entity_mentions)
