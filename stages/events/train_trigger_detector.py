"""Train the trigger detector, if it is enabled and the corpus can train one, and score it on dev."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from torch import Tensor

from cdecr.data import schemas
from cdecr.models.discourse.document_parsing import compute_discourse_states
from cdecr.models.trigger_detection import TriggerDetector, train_trigger_detector
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.runtime.files import write_json
from cdecr.runtime.progress import track_progress
from cdecr.scoring.mention_detection import score_detection
from stages.common.context import StageContext, write_disabled_marker


def main(context: StageContext) -> None:
    config = context.params.trigger_detector
    scores_path = context.directory / "detection_scores.json"
    annotated_spans = context.read_table(schemas.ANNOTATED_SPANS, "train")
    if not config.enabled or (annotated_spans.empty and config.pretrained is None):
        cause = 'every training document has "exhaustive": false' if config.enabled else "it is not enabled"
        message = f"The model gets no trigger detector, because {cause}. It will need input mentions."
        print(message)
        write_disabled_marker(context, "trigger_detector", message)
        write_json(scores_path, {})
        return

    encoder = TransformerEncoder(context.params.encoder)
    if config.pretrained is None:
        detector = train_trigger_detector(_encode_annotated(context, "train", encoder), annotated_spans, config)
    else:
        detector = TriggerDetector.load(Path(config.pretrained))
    detector.save(context.get_weights_path("trigger_detector"))

    detected = [schemas.MENTIONS.build_frame()]
    for tokens, hidden_states in _encode_annotated(context, "dev", encoder):
        spans = detector.detect_triggers(tokens, hidden_states)
        detected.append(tokens.collection.with_detected_mentions(spans).mentions)
    scores = score_detection(
        context.read_table(schemas.INPUT_MENTIONS, "dev"),
        pd.concat(detected, ignore_index=True),
        context.read_table(schemas.ANNOTATED_SPANS, "dev"),
    )
    write_json(scores_path, scores.to_percentages())


def _encode_annotated(
    context: StageContext, split: str, encoder: TransformerEncoder
) -> Iterator[tuple[TokenizedCollection, Tensor]]:
    """Yield the tokens and hidden states of the documents of `split` that have annotated spans, a few at a time."""
    collection = context.read_input_collection(split)
    doc_ids = context.read_table(schemas.ANNOTATED_SPANS, split).doc_id
    collection = collection.filter_documents(collection.documents.doc_id.isin(doc_ids))
    for part in track_progress(collection.split_by_size(), f"Encoding {split}"):
        tokens = TokenizedCollection.from_collection(part, encoder)
        yield tokens, compute_discourse_states(tokens, encoder)
