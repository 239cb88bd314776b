"""Segmenting sentences into elementary discourse units (EDUs)."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Bools, Ints, concatenate_ranges
from cdecr.config import SegmenterConfig
from cdecr.errors import InputError
from cdecr.nn.layers import compute_span_means
from cdecr.nn.sequence_tagger import DilatedCnnTagger
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.nn.training_loop import make_shuffled_batches, set_seed, train_model

BATCH_SENTENCES = 32


class Segmenter(DilatedCnnTagger):
    """Tags the tokens that start an EDU."""

    @torch.no_grad()
    def predict_edu_starts(self, tokens: TokenizedCollection, hidden_states: Tensor) -> Bools:
        """Return whether each of `tokens` starts an EDU, from its row in `hidden_states`.

        A sentence always starts an EDU, and a token inside a word never does. A document with input EDUs keeps them.
        """
        sentence_lengths = np.diff(tokens.sentence_offsets)
        logits = self(hidden_states, sentence_lengths)[:, 0].cpu().numpy()
        is_start = (logits > 0) & tokens.find_word_starts()
        is_start[tokens.sentence_offsets[:-1]] = True
        collection = tokens.collection
        if annotations := collection.discourses:
            has_input_edus = collection.sentences.doc_index.isin(annotations).to_numpy()
            is_start &= ~has_input_edus.repeat(sentence_lengths)
            input_starts = [annotation.starts for annotation in annotations.values()]
            input_trees = collection.documents.loc[list(annotations)].assign(starts=input_starts)
            is_start[find_gold_start_tokens(tokens, input_trees)] = True
        return is_start

    def segment_edus(self, tokens: TokenizedCollection, hidden_states: Tensor) -> pd.DataFrame:
        """Return the `EDUS` table of `tokens.collection`, from the `hidden_states` of its tokens."""
        start_tokens = np.flatnonzero(self.predict_edu_starts(tokens, hidden_states))
        return build_edu_table(tokens, hidden_states, start_tokens)


def find_gold_start_tokens(tokens: TokenizedCollection, trees: pd.DataFrame) -> Ints:
    """Return the index into `tokens` of the first token of each gold EDU.

    `trees` has the columns `doc_id` and `starts`, and its index holds ascending document indices.
    """
    edu_starts = trees.starts.explode()
    edus = pd.DataFrame({"doc_index": edu_starts.index, "start": edu_starts.to_numpy(int)})
    offsets = tokens.collection.get_global_offsets(edus)
    # A space at the start of an EDU can be a separate token of length 0.
    start_tokens = np.minimum(np.searchsorted(tokens.ends, offsets, "right"), np.searchsorted(tokens.starts, offsets))
    is_empty = np.diff(start_tokens, append=len(tokens.ids)) < 1
    if is_empty.any():
        edu_index = is_empty.argmax()
        raise InputError(
            f"Document {trees.doc_id[edus.doc_index[edu_index]]}: the encoder has no token for the EDU at character "
            f"{edus.start[edu_index]}. Merge that EDU with an adjacent EDU."
        )
    return start_tokens


def build_edu_table(tokens: TokenizedCollection, hidden_states: Tensor, start_tokens: Ints) -> pd.DataFrame:
    """Return the `EDUS` table of the EDUs that start at `start_tokens`.

    An embedding concatenates the `hidden_states` of the EDU's first token and last token, and their mean over the EDU.
    """
    end_tokens = np.append(start_tokens[1:], len(hidden_states))
    means = compute_span_means(hidden_states, start_tokens, end_tokens).half()
    embeddings = torch.cat([hidden_states[start_tokens], hidden_states[end_tokens - 1], means], 1)
    return tokens.to_character_spans(start_tokens, end_tokens).assign(embedding=list(embeddings.cpu().numpy()))


def train_segmenter(
    tokens: TokenizedCollection, hidden_states: Tensor, start_tokens: Ints, config: SegmenterConfig
) -> Segmenter:
    """Train a segmenter on the `hidden_states` of `tokens`, whose gold EDUs start at `start_tokens`."""
    rng = set_seed(config.seed)
    model = Segmenter(hidden_states.shape[1], config.hidden_size, config.dropout)
    model.standardize.fit(hidden_states)
    targets = torch.zeros(len(hidden_states))
    targets[start_tokens] = 1

    def compute_loss(sentence_indices: Ints) -> Tensor:
        starts = tokens.sentence_offsets[sentence_indices]
        ends = tokens.sentence_offsets[sentence_indices + 1]
        token_indices = concatenate_ranges(starts, ends)
        logits = model(hidden_states[token_indices], ends - starts)[:, 0]
        return nn.functional.binary_cross_entropy_with_logits(logits, targets[token_indices])

    sentence_count = len(tokens.sentence_offsets) - 1
    batches = make_shuffled_batches(sentence_count, BATCH_SENTENCES, config.epochs, rng)
    train_model(model, batches, compute_loss, config.learning_rate, "Training the segmenter")
    return model
