"""Train the classifier of agents, patients and locations, if the corpus labels them."""

from pathlib import Path

from cdecr.io.corpora.dependency_roles import read_gum_roles
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.models.entities.argument_labels import iterate_role_labels
from cdecr.models.entities.mention_spans import trim_mentions
from cdecr.models.events.arguments.training import build_examples, train_argument_scorer
from stages.common.argument_inputs import has_argument_labels, read_gold_arguments
from stages.common.context import StageContext, write_disabled_marker
from stages.common.entity_inputs import read_entity_split
from stages.common.entity_layout import GUM_SPLITS
from stages.common.locations import DOWNLOAD_DIRECTORY


def main(context: StageContext) -> None:
    if not has_argument_labels(context):
        write_disabled_marker(
            context, "argument_scorer", "entity_annotations.source or argument_scorer.source is null."
        )
        return
    train = read_entity_split(context, "train")
    entity_mentions = trim_mentions(train.collection, train.entity_mentions)
    labels = iterate_role_labels(read_gold_arguments(context, train), train.collection.mentions, entity_mentions)
    examples = build_examples(train.tokens, train.discourse_states, labels)
    if (gum_source := context.params.entity_annotations.gum_source) is not None:
        gum = read_entity_split(context, GUM_SPLITS["train"])
        labels = read_gum_roles(CorpusDownloader(Path(gum_source), DOWNLOAD_DIRECTORY), gum.collection.documents.doc_id)
        examples += build_examples(gum.tokens, gum.discourse_states, labels)
    scorer = train_argument_scorer(examples, context.params.argument_scorer)
    scorer.save(context.get_weights_path("argument_scorer"))
