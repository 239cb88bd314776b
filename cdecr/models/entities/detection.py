"""Detecting and typing entity mentions by BIO tagging of words."""

import re

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from cdecr.algorithms.arrays import Ints, compute_offsets
from cdecr.config import DetectorConfig
from cdecr.data.collection import Collection
from cdecr.errors import InputError
from cdecr.models.entities.mention_spans import ENTITY_TYPES, get_span_texts, trim_mentions
from cdecr.models.trigger_detection import (
    BEGIN,
    INSIDE,
    OUTSIDE,
    WordEmbeddings,
    build_span_table,
    build_tagging_examples,
    train_tagger,
)
from cdecr.nn.layers import compute_span_means
from cdecr.nn.sequence_tagger import DilatedCnnTagger
from cdecr.nn.tokenization import TokenizedCollection

SHAPE_REPEAT_COUNT = 8  # so that a shape feature survives the input dropout

_ABBREVIATION = re.compile(r"\b[A-Z](?:\.[A-Z])+\b")
# A span that ends in one of these words is a fragment of a phrase.
_TRAILING_FUNCTION_WORDS = re.compile(
    r"(?:(?:^| )(?:[Aa]n|a|[Tt]he|of|[Ii]n|[Oo]n|at|to|for|from|with|and|or|as|s|more|than|about|just|over|between))*$"
)


class EntityDetector(DilatedCnnTagger):
    """Tags each word as `OUTSIDE`, or as `BEGIN` or `INSIDE` of one of `ENTITY_TYPES`."""

    DILATIONS = (1, 2, 4)
    OUTPUT_SIZE = 1 + 2 * len(ENTITY_TYPES)
    INPUT_DROPOUT = 0.5

    @torch.no_grad()
    def detect_mentions(
        self, tokens: TokenizedCollection, hidden_states: Tensor, input_mentions: pd.DataFrame
    ) -> pd.DataFrame:
        """Return the `SPANS` table of the entity mentions in `tokens`, with an index into `ENTITY_TYPES` as `type`.

        Args:
            hidden_states: [token, hidden_size].
            input_mentions: Spans in text order. They replace the detected mentions of their documents.
        """
        words = WordEmbeddings.from_tokens(tokens, append_shape_features(tokens, hidden_states))
        probabilities = self(words.embeddings, np.diff(words.sentence_offsets)).softmax(1).cpu()
        typed_probabilities = probabilities[:, 1:].unflatten(1, (-1, 2))  # [word, type, tag]
        tag_probabilities = torch.cat([probabilities[:, :1], typed_probabilities.sum(1)], 1)
        tags = _join_abbreviations(tokens, words, tag_probabilities.argmax(1).numpy())
        detected = _trim_fragments(tokens.collection, build_span_table(tokens, words, tags))
        detected = detected[~detected.doc_index.isin(input_mentions.doc_index)]
        spans = pd.concat([detected, input_mentions[detected.columns]])
        spans = spans.sort_values("doc_index", kind="stable", ignore_index=True)

        word_spans = words.find_word_spans(*tokens.find_token_spans(spans))
        type_probabilities = compute_span_means(typed_probabilities.sum(2), *word_spans)
        return spans.assign(type=type_probabilities.argmax(1).numpy())


def _join_abbreviations(tokens: TokenizedCollection, words: WordEmbeddings, tags: Ints) -> Ints:
    """Return `tags` such that no mention starts or ends inside an abbreviation such as "U.S."."""
    tags = tags.copy()
    word_starts = tokens.starts[words.token_offsets[:-1]]
    text_offsets = compute_offsets(tokens.collection.documents.text.str.len())
    for text, text_offset in zip(tokens.collection.documents.text, text_offsets, strict=False):
        for match in _ABBREVIATION.finditer(text):
            start, end = np.searchsorted(word_starts, np.add(match.span(), text_offset))
            if (tags[start:end] != OUTSIDE).any():
                tags[start] = max(tags[start], BEGIN)
                tags[start + 1 : end] = INSIDE
    return tags


def _trim_fragments(collection: Collection, spans: pd.DataFrame) -> pd.DataFrame:
    """Return `spans` without leading prepositions and trailing function words, and without those that become empty."""
    spans = trim_mentions(collection, spans)
    lengths = [len(_TRAILING_FUNCTION_WORDS.sub("", text)) for text in get_span_texts(collection, spans)]
    spans = spans.assign(end=spans.start + np.array(lengths, np.int32))
    return spans[spans.start < spans.end]


def append_shape_features(tokens: TokenizedCollection, hidden_states: Tensor) -> Tensor:
    """Append to `hidden_states` whether each token's word is capitalized, and whether it follows no whitespace.

    An uncased encoder sees neither, and so would split "Hong Kong" and "U.S.".
    """
    text = "".join(tokens.collection.documents.text)
    is_word_start = tokens.find_word_starts()
    offsets = tokens.starts[is_word_start].tolist()
    shapes = [(text[offset : offset + 1].isupper(), bool(text[offset - 1 : offset].strip())) for offset in offsets]
    token_shapes = np.array(shapes)[is_word_start.cumsum() - 1]
    token_shapes[tokens.sentence_offsets[:-1], 1] = False
    features = torch.from_numpy(token_shapes.repeat(SHAPE_REPEAT_COUNT, 1)).to(hidden_states)
    return torch.cat([hidden_states, features], 1)


def train_entity_detector(
    tokens: TokenizedCollection,
    hidden_states: Tensor,
    mentions: pd.DataFrame,
    annotated_spans: pd.DataFrame,
    config: DetectorConfig,
) -> EntityDetector:
    """Train a detector on the sentences of `tokens` that start in one of `annotated_spans`.

    Args:
        hidden_states: [token, hidden_size].
        mentions: The gold table `entity_mentions`.
    """
    type_indices = pd.Index(ENTITY_TYPES).get_indexer(mentions.type)
    spans = trim_mentions(tokens.collection, mentions)
    inputs = append_shape_features(tokens, hidden_states)
    examples = build_tagging_examples(tokens, inputs, spans, annotated_spans, type_indices)
    if not examples[1].any():
        raise InputError(
            "The entity detector needs training documents in which every entity is annotated. "
            'Remove "exhaustive": false from such documents, or set entity_annotations.source to null.'
        )
    return train_tagger(EntityDetector, [examples], config, "Training the entity detector")
