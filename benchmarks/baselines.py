"""The baselines of the speed benchmark. All use cdecr's encoder code and threads, so they share its tuning."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster, linkage
from torch import nn

from cdecr.algorithms.arrays import Floats, Ints, batch_by_length, compute_offsets, concatenate_ranges
from cdecr.data.collection import Collection
from cdecr.models.embedding import PART_CHARACTERS
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.hidden_states import compute_hidden_states
from cdecr.nn.layers import build_mlp, compute_span_means
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.runtime.parallel import LOCAL_EXECUTOR

PAIR_COUNT = 5_575  # the pairs of ECB+ test that pass the lemma heuristic of Ahmed et al. 2023
WINDOW_TOKENS = 128
SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class MarkedSequence(NamedTuple):
    """Token ids, and [span, 2] start and end indices into them."""

    token_ids: Ints
    spans: Ints


def get_batch_token_count(encoder: TransformerEncoder) -> int:
    """Return the number of text tokens in a full batch of `run_encoder_pass`."""
    return encoder.batch_tokens // WINDOW_TOKENS * (WINDOW_TOKENS - 2)


def run_encoder_pass(token_ids: Ints, encoder: TransformerEncoder) -> int:
    """Run all layers of `encoder` over `token_ids` once, in windows of `WINDOW_TOKENS`. Return the token count."""
    window_length = WINDOW_TOKENS - 2  # excluding the two special tokens
    windows = np.split(token_ids, range(window_length, len(token_ids), window_length))
    batch_size = encoder.batch_tokens // WINDOW_TOKENS
    batches = [windows[start : start + batch_size] for start in range(0, len(windows), batch_size)]
    results = LOCAL_EXECUTOR.map(_encode_windows, encoder, batches, len(batches), "Encoder pass")
    return sum(token_count for _, token_count in results)


@torch.no_grad()
def _encode_windows(encoder: TransformerEncoder, windows: Sequence[Ints]) -> int:
    states = encoder(windows, encoder.get_layer_index(1))[-1]
    return len(states[:, 0].cpu())  # the copy waits for a GPU


def embed_sentences(collection: Collection, encoder: TransformerEncoder) -> Floats:
    """Return the mean of the top layer of `encoder` for each sentence of `collection`, which is encoded separately."""
    parts = collection.split_by_size(PART_CHARACTERS)
    embeddings = dict(LOCAL_EXECUTOR.map(_embed_part_sentences, encoder, parts, len(parts), "Sentence embeddings"))
    return np.concatenate([embeddings[part_index] for part_index in range(len(parts))])


def _embed_part_sentences(encoder: TransformerEncoder, part: Collection) -> Floats:
    tokens = TokenizedCollection.from_collection(part, encoder)
    [states] = compute_hidden_states(encoder, tokens, np.arange(len(part.sentences)), [(1, 1)])
    return compute_span_means(states, tokens.sentence_offsets[:-1], tokens.sentence_offsets[1:]).numpy()


def cluster_embeddings(embeddings: Floats, min_cosine: float) -> Ints:
    """Return the cluster id of each row of `embeddings`, by average linkage down to `min_cosine`."""
    return fcluster(linkage(embeddings, "average", "cosine"), 1 - min_cosine, "distance")


def build_pair_sequences(
    collection: Collection, topic_ids: Ints, encoder: TransformerEncoder, pair_count: int = PAIR_COUNT
) -> list[MarkedSequence]:
    """Return `pair_count` mention pairs of `collection` in both orders, each mention marked in its sentence.

    The pairs are a random sample within the documents' `topic_ids`, which does not affect the time.
    """
    mentions_by_topic = collection.mentions.groupby(topic_ids[collection.mentions.doc_index]).indices
    all_pairs = [*combinations(mention_indices, 2) for mention_indices in mentions_by_topic.values()]
    pairs = np.random.default_rng(0).permutation(all_pairs)[:pair_count]
    sentences = _mark_triggers(collection, encoder)
    return [
        _join_sentences(sentences[first_index], sentences[second_index], encoder.separator_id)
        for first_index, second_index in [*pairs, *pairs[:, ::-1]]
    ]


def run_pairwise_baseline(sequences: Sequence[MarkedSequence], encoder: TransformerEncoder) -> int:
    """Cross-encode `sequences` and apply an untrained head. Return the number of scores."""
    lengths = np.array([len(sequence.token_ids) for sequence in sequences])
    batch_indices = batch_by_length(lengths, encoder.batch_tokens)
    batches = ([sequences[index] for index in indices] for indices in batch_indices)
    head = build_mlp(4 * encoder.hidden_size, encoder.hidden_size, 1, 0).to(encoder.device).eval()
    results = LOCAL_EXECUTOR.map(_score_batch, (encoder, head), batches, len(batch_indices), "Pairwise baseline")
    return sum(len(logits) for _, logits in results)


def _mark_triggers(collection: Collection, encoder: TransformerEncoder) -> list[MarkedSequence]:
    """Return the sentence of each mention with a marker token on each side of the trigger, and the trigger's span."""
    tokens = TokenizedCollection.from_collection(collection, encoder)
    start_tokens, end_tokens = tokens.find_token_spans(collection.mentions)
    sentences = []
    for sentence_index, start, end in zip(collection.mentions.sentence_index, start_tokens, end_tokens, strict=True):
        sentence_start, sentence_end = tokens.sentence_offsets[sentence_index : sentence_index + 2]
        trigger_span = np.array([start, end]) - sentence_start
        token_ids = np.insert(tokens.ids[sentence_start:sentence_end], trigger_span, encoder.tokenizer.unk_token_id)
        sentences.append(MarkedSequence(token_ids, trigger_span[None] + 1))
    return sentences


def _join_sentences(first: MarkedSequence, second: MarkedSequence, separator_id: int) -> MarkedSequence:
    """Return one sequence with three spans: its first token and the two triggers."""
    token_ids = np.concatenate([first.token_ids, [separator_id], second.token_ids])
    second_offset = len(first.token_ids) + 1
    return MarkedSequence(token_ids, np.vstack([[0, 1], first.spans, second.spans + second_offset]))


@torch.no_grad()
def _score_batch(modules: tuple[TransformerEncoder, nn.Module], batch: Sequence[MarkedSequence]) -> torch.Tensor:
    encoder, head = modules
    sequences = [sequence.token_ids for sequence in batch]
    sequence_offsets = compute_offsets([len(token_ids) for token_ids in sequences])[:-1]
    spans = np.stack([sequence.spans for sequence in batch]) + sequence_offsets[:, None, None]
    starts, ends = spans.reshape(-1, 2).T
    [states] = encoder(sequences, encoder.get_layer_index(1), concatenate_ranges(starts, ends))
    span_offsets = compute_offsets(ends - starts)
    span_means = compute_span_means(states, span_offsets[:-1], span_offsets[1:]).view(len(batch), 3, -1)
    context, first_trigger, second_trigger = span_means.unbind(1)
    return head(torch.cat([context, first_trigger, second_trigger, first_trigger * second_trigger], 1))[:, 0].cpu()
