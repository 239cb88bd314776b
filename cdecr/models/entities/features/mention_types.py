"""The three mention types of Khosla et al. 2021: pronoun, name (it overlaps a named entity) and other."""

import numpy as np
import pandas as pd
lazy import transformers

from cdecr.algorithms.arrays import batch_by_length
from cdecr.config import EncoderConfig
from cdecr.data.collection import Collection
from cdecr.data.document import Span
from cdecr.models.entities.features.surface_form import get_pronoun_form
from cdecr.runtime.progress import track_progress
lazy from cdecr.nn.pretrained import load_pretrained

BATCH_CHARACTERS = 3000
STRIDE_TOKENS = 32  # the overlap between the windows of a sentence that exceeds the model's maximum length


class NamedEntityTagger:
    """The pretrained NER model `model_name`, on the device and in the precision that `config` selects."""

    def __init__(self, model_name: str, config: EncoderConfig) -> None:
        tokenizer, model, _ = load_pretrained(model_name, config, "ner")
        self.pipeline = transformers.TokenClassificationPipeline(
            model=model, tokenizer=tokenizer, device=model.device, aggregation_strategy="simple", stride=STRIDE_TOKENS
        )

    def __call__(self, sentences: list[str]) -> list[list[Span]]:
        """Return the character spans of the named entities in each of `sentences`."""
        entity_spans: list[list[Span]] = [[] for _ in sentences]
        lengths = np.array([len(sentence) for sentence in sentences], int)
        for batch in track_progress(batch_by_length(lengths, BATCH_CHARACTERS), "Tagging named entities"):
            predictions = self.pipeline([sentences[index] for index in batch], batch_size=len(batch))
            for index, entities in zip(batch, predictions, strict=True):
                entity_spans[index] = [(int(entity["start"]), int(entity["end"])) for entity in entities]
        return entity_spans


def tag_mention_types(collection: Collection, tagger: NamedEntityTagger | None) -> pd.DataFrame:
    """Return the table `mention_types` of `collection`. If `tagger` is None, no mention has the type `name`."""
    mentions = collection.mentions
    types = np.array(["pronoun" if get_pronoun_form(text) else "other" for text in mentions.text], object)
    if tagger is not None:
        types[_find_name_mentions(collection, mentions[types == "other"], tagger)] = "name"
    return pd.DataFrame({"type": pd.Series(types, dtype=str)})


def _find_name_mentions(collection: Collection, mentions: pd.DataFrame, tagger: NamedEntityTagger) -> list[int]:
    """Return the index labels of the `mentions` that overlap a named entity of their sentence."""
    sentence_indices = mentions.sentence_index.unique().tolist()
    entity_spans = tagger([collection.sentence_texts[index] for index in sentence_indices])
    spans_by_sentence = dict(zip(sentence_indices, entity_spans, strict=True))
    sentence_starts = collection.sentences.start.to_numpy()
    name_indices = []
    for mention_index, sentence_index, start, end in mentions[["sentence_index", "start", "end"]].itertuples():
        relative_start = start - sentence_starts[sentence_index]
        relative_end = end - sentence_starts[sentence_index]
        spans = spans_by_sentence[sentence_index]
        if any(entity_start < relative_end and relative_start < entity_end for entity_start, entity_end in spans):
            name_indices.append(mention_index)
    return name_indices
