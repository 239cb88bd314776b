"""Detecting event triggers by BIO tagging of words. The entity detector shares the tagging and its training."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Floats, Ints, compute_offsets, concatenate_ranges
from cdecr.config import DetectorConfig, TriggerDetectorConfig
from cdecr.data import schemas
from cdecr.data.labels import filter_rows_in_spans
from cdecr.errors import InputError
from cdecr.nn.layers import compute_span_means
from cdecr.nn.sequence_tagger import DilatedCnnTagger
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.nn.training_loop import make_shuffled_batches, set_seed, train_model

OUTSIDE, BEGIN, INSIDE = range(3)
BATCH_SENTENCES = 16

_FIRST_TO_LAST_WORD = re.compile(r"\w(?:.*\w)?", re.DOTALL)

type TaggingExamples = tuple[Floats, Ints, Ints]  # the embedding and the tag of each word, and each sentence's length


@dataclass(frozen=True)
class WordEmbeddings:
    """Hidden states pooled by word, so that no mention starts or ends inside a word."""

    embeddings: Tensor  # [word, hidden size]
    token_offsets: Ints  # word `w` has the tokens from `token_offsets[w]` up to `token_offsets[w + 1]`
    sentence_offsets: Ints  # the same for the words of a sentence

    @classmethod
    def from_tokens(cls, tokens: TokenizedCollection, hidden_states: Tensor) -> WordEmbeddings:
        """Average `hidden_states` over the `tokens` of each word."""
        token_offsets = np.append(np.flatnonzero(tokens.find_word_starts()), len(hidden_states))
        embeddings = compute_span_means(hidden_states, token_offsets[:-1], token_offsets[1:]).half()
        return cls(embeddings, token_offsets, np.searchsorted(token_offsets, tokens.sentence_offsets))

    def find_word_spans(self, start_tokens: Ints, end_tokens: Ints) -> tuple[Ints, Ints]:
        """Return the start word and the exclusive end word that cover each span of `start_tokens` and `end_tokens`."""
        start_words = np.searchsorted(self.token_offsets, start_tokens, "right") - 1
        return start_words, np.searchsorted(self.token_offsets, end_tokens)


class TriggerDetector(DilatedCnnTagger):
    """Tags each word as `OUTSIDE`, `BEGIN` or `INSIDE`."""

    DILATIONS = (1, 2)
    OUTPUT_SIZE = 3
    INPUT_DROPOUT = 0.5

    @torch.no_grad()
    def detect_triggers(self, tokens: TokenizedCollection, hidden_states: Tensor) -> pd.DataFrame:
        """Return the `SPANS` table of the triggers in `tokens`, from their `hidden_states`."""
        words = WordEmbeddings.from_tokens(tokens, hidden_states)
        tags = self(words.embeddings, np.diff(words.sentence_offsets)).argmax(1).cpu().numpy()
        return build_span_table(tokens, words, tags)


def build_span_table(tokens: TokenizedCollection, words: WordEmbeddings, tags: Ints) -> pd.DataFrame:
    """Return the `SPANS` table of the mentions that `tags` marks in `words`, without punctuation at their ends."""
    start_words, end_words = decode_tags(tags, words.sentence_offsets)
    spans = tokens.to_character_spans(words.token_offsets[start_words], words.token_offsets[end_words])
    texts = tokens.collection.documents.text.tolist()
    rows = []
    for doc_index, sentence_index, start, end in spans.to_numpy().tolist():
        if match := _FIRST_TO_LAST_WORD.search(texts[doc_index], start, end):
            rows.append((doc_index, sentence_index, *match.span()))
    return schemas.SPANS.build_frame(rows)


def decode_tags(tags: Ints, sentence_offsets: Ints) -> tuple[Ints, Ints]:
    """Return the start word and the exclusive end word of each mention in `tags`.

    `INSIDE` starts a mention if it follows `OUTSIDE`, or is at one of `sentence_offsets`.
    """
    is_continuation = (tags == INSIDE) & (np.roll(tags, 1) != OUTSIDE)
    is_continuation[sentence_offsets[:-1]] = False
    segment_offsets = np.append(np.flatnonzero(~is_continuation), len(tags))
    is_mention = tags[segment_offsets[:-1]] != OUTSIDE
    return segment_offsets[:-1][is_mention], segment_offsets[1:][is_mention]


def train_trigger_detector(
    encoded_parts: Iterable[tuple[TokenizedCollection, Tensor]],
    annotated_spans: pd.DataFrame,
    config: TriggerDetectorConfig,
) -> TriggerDetector:
    """Train a detector on the sentences that start in one of `annotated_spans`, where every event has a mention.

    `encoded_parts` yields the tokens and the hidden states of each part of a collection.
    """
    examples = [
        build_tagging_examples(tokens, hidden_states, tokens.collection.mentions, annotated_spans)
        for tokens, hidden_states in encoded_parts
    ]
    if not any(len(sentence_lengths) for _, _, sentence_lengths in examples):
        raise InputError(
            "The trigger detector needs training documents in which every event is annotated. "
            'Remove "exhaustive": false from such documents, or set trigger_detector.enabled to false.'
        )
    return train_tagger(TriggerDetector, examples, config, "Training the trigger detector")


def train_tagger[Tagger: DilatedCnnTagger](
    tagger_class: type[Tagger], examples: Sequence[TaggingExamples], config: DetectorConfig, description: str
) -> Tagger:
    """Train a `tagger_class` with `config` on `examples`. `description` is the label of the progress bar."""
    embeddings, tags, sentence_lengths = (np.concatenate(arrays) for arrays in zip(*examples, strict=True))
    inputs = torch.from_numpy(embeddings)
    targets = torch.from_numpy(tags)
    sentence_offsets = compute_offsets(sentence_lengths)
    rng = set_seed(config.seed)
    model = tagger_class(inputs.shape[1], config.hidden_size, config.dropout)
    model.standardize.fit(inputs)

    def compute_loss(sentence_indices: Ints) -> Tensor:
        word_indices = concatenate_ranges(sentence_offsets[sentence_indices], sentence_offsets[sentence_indices + 1])
        logits = model(inputs[word_indices], sentence_lengths[sentence_indices])
        return nn.functional.cross_entropy(logits, targets[word_indices])

    batches = make_shuffled_batches(len(sentence_lengths), BATCH_SENTENCES, config.epochs, rng)
    train_model(model, batches, compute_loss, config.learning_rate, description)
    return model


def build_tagging_examples(
    tokens: TokenizedCollection,
    hidden_states: Tensor,
    mentions: pd.DataFrame,
    annotated_spans: pd.DataFrame,
    type_indices: Ints | int = 0,
) -> TaggingExamples:
    """Tag the words of `mentions` in the sentences of `tokens` that start in one of `annotated_spans`.

    The tags of a mention are `BEGIN` and `INSIDE`, plus twice its value of `type_indices`.
    """
    collection = tokens.collection
    words = WordEmbeddings.from_tokens(tokens, hidden_states)
    start_words, end_words = words.find_word_spans(*tokens.find_token_spans(mentions))
    tag_offsets = np.broadcast_to(2 * type_indices, len(mentions))
    tags = np.full(len(words.embeddings), OUTSIDE)
    tags[concatenate_ranges(start_words, end_words)] = INSIDE + tag_offsets.repeat(end_words - start_words)
    tags[start_words] = BEGIN + tag_offsets

    doc_ids = collection.documents.doc_id.to_numpy()[collection.sentences.doc_index]
    sentence_indices = filter_rows_in_spans(
        collection.sentences.assign(doc_id=doc_ids), annotated_spans
    ).index.to_numpy()
    starts = words.sentence_offsets[sentence_indices]
    ends = words.sentence_offsets[sentence_indices + 1]
    word_indices = concatenate_ranges(starts, ends)
    return words.embeddings.numpy()[word_indices], tags[word_indices], ends - starts
