"""The pair scorer of Chen et al. 2024: trigger embeddings from the coherent text, and features of its RST tree."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints, compute_offsets, concatenate_ranges
from cdecr.data.schemas import LCA_DISTANCE_COLUMNS, PAIR_COLUMNS
from cdecr.models.events.cross_encoder.sequences import InputSequence, batch_sequences, concatenate_pair_rows
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.layers import (
    COUNT_BUCKET_COUNT,
    SIZE_BUCKET_COUNT,
    FeatureEmbeddings,
    Standardize,
    bucketize_counts,
    bucketize_sizes,
    build_mlp,
    compute_span_means,
    pad_sequences,
    stack_vectors,
)
from cdecr.nn.lora import LayerShapes, LoraAdapter, merge_adapter
from cdecr.nn.serialization import SerializableModule
from cdecr.runtime.cache import NO_CACHE, Arrays, Cache
from cdecr.runtime.hashing import compute_hash
from cdecr.runtime.parallel import LOCAL_EXECUTOR, TaskExecutor

HEAD_BATCH_TOKENS = 4096  # of the sequences whose pairs the head scores at a time
HEAD_HIDDEN_SIZE = 256
TREE_EMBEDDING_SIZE = 32
DISTANCE_EMBEDDING_SIZE = 20


class TreeEncoder(nn.Module):
    """The paper's `[R_LCP, R_DT-SDP]`: the parser's embedding of the LCA, and an LSTM over the path.

    The paper calls the lowest common ancestor (LCA) the lowest common parent. With `use_distances`, the three features
    of Khosla et al. 2021 follow. `path_vocabulary` has the known steps of a path.
    """

    def __init__(self, node_embedding_size: int, path_vocabulary: list[str], use_distances: bool) -> None:
        super().__init__()
        # The id 0 is the start of a path, or an unknown step.
        self.step_ids = {step: step_id for step_id, step in enumerate(path_vocabulary, 1)}
        self.lca_projection = nn.Linear(node_embedding_size, TREE_EMBEDDING_SIZE)
        self.lca_size_embedding = nn.Embedding(SIZE_BUCKET_COUNT, TREE_EMBEDDING_SIZE)
        self.step_embedding = nn.Embedding(len(path_vocabulary) + 1, TREE_EMBEDDING_SIZE)
        self.path_lstm = nn.LSTM(TREE_EMBEDDING_SIZE, TREE_EMBEDDING_SIZE, batch_first=True)
        self.output_size = 2 * TREE_EMBEDDING_SIZE
        self.distance_embeddings: FeatureEmbeddings | None = None
        if use_distances:
            table_sizes = [COUNT_BUCKET_COUNT] * len(LCA_DISTANCE_COLUMNS)
            self.distance_embeddings = FeatureEmbeddings(table_sizes, DISTANCE_EMBEDDING_SIZE)
            self.output_size += len(table_sizes) * DISTANCE_EMBEDDING_SIZE

    def forward(self, pairs: pd.DataFrame) -> Tensor:
        """Map `pairs`, which are rows of the table `tree_features`, to [pair, output_size]."""
        device = self.lca_projection.weight.device
        size_buckets = bucketize_sizes(torch.tensor(pairs.lca_edu_count.to_numpy(), device=device))
        lca_embeddings = stack_vectors(pairs.lca_embedding).float().to(device)
        lca_states = self.lca_projection(lca_embeddings) + self.lca_size_embedding(size_buckets)

        path_indices, paths = pd.factorize(pairs.path)  # all pairs between the same two EDUs share a path
        step_ids, mask = pad_sequences(map(self._encode_path, paths))
        step_states = self.path_lstm(self.step_embedding(step_ids.to(device)))[0]  # [path, step, TREE_EMBEDDING_SIZE]
        path_states = step_states[path_indices, mask.sum(1)[path_indices] - 1]

        outputs = [0.3 * lca_states.tanh(), path_states]  # both are initially small relative to the triggers
        if self.distance_embeddings is not None:
            distances = torch.tensor(pairs[LCA_DISTANCE_COLUMNS].to_numpy(int), device=device)
            outputs.append(self.distance_embeddings(bucketize_counts(distances)))
        return torch.cat(outputs, 1)

    def _encode_path(self, path: str) -> Ints:
        return np.array([0, *(self.step_ids.get(step, 0) for step in path.split())])


class CrossEncoder(SerializableModule):
    """A LoRA adapter for the transformer, and an MLP on two trigger embeddings and their tree features.

    Args:
        hidden_size: Of the transformer.
        layer: The index of the layer whose hidden states it reads.
        shapes: Of the linear layers that the adapter changes.
        head: `concatenation` reads the paper's `[v_i, v_j, v_i∘v_j]`. `symmetric` reads `[u+v, u∘v, |u-v|]` of
            projected embeddings, and adds the embeddings' scaled cosine, which is a useful score before any training.
        node_embedding_size: Of the parser's tree nodes.
    """

    def __init__(
        self,
        hidden_size: int,
        layer: int,
        shapes: LayerShapes,
        lora_rank: int,
        head: str,
        dropout: float,
        node_embedding_size: int,
        path_vocabulary: list[str],
        use_tree_distances: bool,
        use_trees: bool,
    ) -> None:
        super().__init__(
            hidden_size=hidden_size,
            layer=layer,
            shapes=shapes,
            lora_rank=lora_rank,
            head=head,
            dropout=dropout,
            node_embedding_size=node_embedding_size,
            path_vocabulary=path_vocabulary,
            use_tree_distances=use_tree_distances,
            use_trees=use_trees,
        )
        self.layer = layer
        self.is_symmetric = head == "symmetric"
        self.adapter = LoraAdapter(shapes, lora_rank)
        self.standardize = Standardize(hidden_size)
        self.dropout = nn.Dropout(dropout)
        self.tree_encoder = TreeEncoder(node_embedding_size, path_vocabulary, use_tree_distances) if use_trees else None
        if self.is_symmetric:
            self.projection = nn.Linear(hidden_size, HEAD_HIDDEN_SIZE)
            self.cosine_scale = nn.Parameter(torch.tensor(10.0))
        trigger_size = HEAD_HIDDEN_SIZE if self.is_symmetric else hidden_size
        tree_size = 0 if self.tree_encoder is None else self.tree_encoder.output_size
        self.output = build_mlp(3 * trigger_size + tree_size, HEAD_HIDDEN_SIZE, 1, dropout)

    def forward(self, triggers: Tensor, sequences: Sequence[InputSequence], pairs: pd.DataFrame) -> Tensor:
        """Return a logit for each pair of each of `sequences`.

        Args:
            triggers: [mention, hidden_size], from `encode_triggers` with the adapted encoder.
            pairs: The table to which the `pair_rows` of `sequences` refer.
        """
        triggers = self.standardize(triggers)
        shifts = compute_offsets([len(sequence.trigger_spans) for sequence in sequences])[:-1]
        shifted_pairs = [sequence.pairs + shift for sequence, shift in zip(sequences, shifts, strict=True)]
        first, second = np.concatenate(shifted_pairs).T
        if self.tree_encoder is None:
            tree_features = triggers.new_zeros(len(first), 0)
        else:
            tree_features = self.tree_encoder(pairs.iloc[concatenate_pair_rows(sequences)])
        if self.is_symmetric:
            return self._score_symmetric(triggers, tree_features, first, second)
        u = triggers[first]
        v = triggers[second]
        return self.output(self.dropout(torch.cat([tree_features, u, v, u * v], 1)))[:, 0]

    def _score_symmetric(self, triggers: Tensor, tree_features: Tensor, first: Ints, second: Ints) -> Tensor:
        projections = self.projection(self.dropout(triggers))
        unit_triggers = nn.functional.normalize(triggers, dim=1)
        u = projections[first]
        v = projections[second]
        mlp_logits = self.output(torch.cat([self.dropout(tree_features), u + v, u * v, (u - v).abs()], 1))[:, 0]
        cosines = (unit_triggers @ unit_triggers.T)[first, second]
        return mlp_logits + self.cosine_scale * (cosines - 0.5)


def encode_triggers(encoder: TransformerEncoder, layer: int, sequences: Sequence[InputSequence]) -> Tensor:
    """Return the mean hidden state at `layer` of each of the `trigger_spans` of `sequences`, as [span, hidden_size]."""
    token_ids = [sequence.token_ids for sequence in sequences]
    shifts = compute_offsets([len(ids) for ids in token_ids])[:-1]
    shifted_spans = [sequence.trigger_spans + shift for sequence, shift in zip(sequences, shifts, strict=True)]
    starts, ends = np.concatenate(shifted_spans).T
    [hidden_states] = encoder(token_ids, layer, concatenate_ranges(starts, ends))
    span_offsets = compute_offsets(ends - starts)
    return compute_span_means(hidden_states, span_offsets[:-1], span_offsets[1:])


@torch.no_grad()
def predict_pair_scores(
    pairs: pd.DataFrame,
    sequences: Sequence[InputSequence],
    encoder: TransformerEncoder,
    model: CrossEncoder,
    cache: Cache = NO_CACHE,
    executor: TaskExecutor = LOCAL_EXECUTOR,
) -> pd.DataFrame:
    """Return the table `cross_encoder_scores` for the rows of `pairs` that are in one of `sequences`.

    `executor` runs `encoder` on only those sequences whose trigger embeddings are not in `cache`.
    """

    def encode_missing(missing_indices: Ints) -> Iterator[tuple[int, Arrays]]:
        missing_sequences = [sequences[index] for index in missing_indices]
        batches = [missing_indices[batch] for batch in batch_sequences(missing_sequences, encoder.batch_tokens)]
        items = ([sequences[index] for index in batch] for batch in batches)
        for batch_index, entries in executor.map(_encode_batch, (encoder, model), items, len(batches), "Scoring pairs"):
            yield from zip(batches[batch_index].tolist(), entries, strict=True)

    keys = [compute_hash(sequence.token_ids, sequence.trigger_spans) for sequence in sequences]
    cache_entries = dict(cache.with_namespace("sequences").get_or_compute(keys, encode_missing))
    logits = np.full(len(pairs), np.nan)
    for indices in batch_sequences(sequences, HEAD_BATCH_TOKENS):
        batch = [sequences[index] for index in indices]
        triggers = np.concatenate([cache_entries[index]["triggers"] for index in indices])
        logits[concatenate_pair_rows(batch)] = model(torch.from_numpy(triggers), batch, pairs).numpy()
    return pd.DataFrame(pairs[PAIR_COLUMNS].to_numpy(int), columns=PAIR_COLUMNS).assign(logit=logits).dropna()


@torch.no_grad()
def _encode_batch(models: tuple[TransformerEncoder, CrossEncoder], sequences: Sequence[InputSequence]) -> list[Arrays]:
    """Return the cache entry of each of `sequences`: its trigger embeddings in half precision."""
    encoder, model = models
    triggers = encode_triggers(merge_adapter(model.adapter, encoder), model.layer, sequences).half().cpu()
    mention_counts = [len(sequence.trigger_spans) for sequence in sequences]
    return [{"triggers": embeddings.numpy()} for embeddings in triggers.split(mention_counts)]
