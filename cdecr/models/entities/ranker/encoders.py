"""The ranker's encoders of discrete features, mention spans and pair similarities."""

import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import concatenate_ranges
from cdecr.config import RankerConfig
from cdecr.models.entities.features.pair_features import CATEGORY_COUNTS, SIMILARITY_FEATURES
from cdecr.models.entities.features.surface_form import MentionForm
from cdecr.models.entities.features.token_encoding import NEIGHBOR_COUNT
from cdecr.models.entities.ranker.dataset import MENTION_TYPES, DocumentExample, TensorColumns
from cdecr.nn.layers import COUNT_BUCKET_COUNT, FeatureEmbeddings, Standardize, bucketize_counts

LSTM_CHUNK_TOKENS = 64  # chunks of equal length need no padding, unlike sentences
MAX_POOLED_TOKENS = 64  # of one mention
LEARNING_RATE_SCALE = 0.15  # of `_ScaledLinear`
DROPOUT_MASK_COUNT = 64
SIMILARITY_SCALE = 0.3  # multiplies the standardized similarities and attention

_HANDCRAFTED_MENTION_FEATURES = ("form", "is_quoted", "index_in_document", "repeat_count", "previous_repeat_count")
_CATEGORY_COUNTS = CATEGORY_COUNTS | {"form": len(MentionForm), "is_quoted": 2, "type": len(MENTION_TYPES)}


class FeatureEncoder(nn.Module):
    """Embed and concatenate the columns `feature_names`. A column that is not categorical is bucketized as a count."""

    def __init__(self, feature_names: list[str], embedding_size: int) -> None:
        super().__init__()
        self.feature_names = feature_names
        self.output_size = len(feature_names) * embedding_size
        table_sizes = [_CATEGORY_COUNTS.get(name, COUNT_BUCKET_COUNT) for name in feature_names]
        self.embeddings = FeatureEmbeddings(table_sizes, embedding_size)

    def forward(self, columns: TensorColumns) -> Tensor:
        """Return [row, output_size]."""
        indices = []
        for name in self.feature_names:
            values = columns[name].long()
            indices.append(values if name in _CATEGORY_COUNTS else bucketize_counts(values))
        return self.embeddings(torch.stack(indices, 1))


class _ScaledLinear(nn.Linear):
    """A linear layer whose effective learning rate is multiplied by `LEARNING_RATE_SCALE`, as wide layers overfit.

    Scaling the parameters in `forward` has this effect because Adam's step size does not depend on their scale.
    """

    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__(input_size, output_size)
        self.weight.data /= LEARNING_RATE_SCALE

    def forward(self, values: Tensor) -> Tensor:
        return nn.functional.linear(values, LEARNING_RATE_SCALE * self.weight, LEARNING_RATE_SCALE * self.bias)


class _SharedMaskDropout(nn.Dropout):
    """Dropout in which each row samples one of `DROPOUT_MASK_COUNT` masks.

    A random draw for each element would take an eighth of the training time.
    """

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        masks = super().forward(values.new_ones(DROPOUT_MASK_COUNT, values.shape[1]))
        mask_indices = torch.randint(DROPOUT_MASK_COUNT, (len(values),))
        return values * masks[mask_indices]


class SpanEncoder(nn.Module):
    """Encode each mention from its first, last and head token, its attention-pooled tokens and its features."""

    def __init__(self, input_size: int, config: RankerConfig) -> None:
        super().__init__()
        feature_names = ["word_count"]
        if config.use_handcrafted_features:
            feature_names.extend(_HANDCRAFTED_MENTION_FEATURES)
        self.feature_encoder = FeatureEncoder(feature_names, config.feature_embedding_size)
        self.standardize = Standardize(input_size)
        self.input_projection = _ScaledLinear(input_size, config.projection_size)
        self.lstm: nn.LSTM | None = None
        if config.lstm_hidden_size:
            self.lstm = nn.LSTM(config.projection_size, config.lstm_hidden_size, batch_first=True, bidirectional=True)
        state_size = config.projection_size + 2 * config.lstm_hidden_size
        self.attention_scorer = nn.Linear(state_size, 1)
        span_size = 4 * state_size + self.feature_encoder.output_size
        self.output_projection = _ScaledLinear(span_size, config.projection_size)
        self.dropout = _SharedMaskDropout(config.dropout)

    def forward(self, example: DocumentExample) -> Tensor:
        """Return [mention, projection_size]."""
        start_tokens = example.mentions["start_token"].long()
        end_tokens = example.mentions["end_token"].long()
        head_tokens = example.mentions["head_token"].long()
        states = self._encode_tokens(example.token_embeddings)
        pooled_states = self._pool_spans(states, start_tokens, end_tokens)
        token_indices = torch.stack([start_tokens, end_tokens - 1, head_tokens], 1).flatten()
        selected_states = states.index_select(0, token_indices).view(len(start_tokens), -1)
        spans = torch.cat([selected_states, pooled_states, self.feature_encoder(example.mentions)], 1)
        spans = self.output_projection(self.dropout(spans))
        # A fixed, small norm keeps the elementwise product of two spans from dominating the pair's features.
        spans = 0.5 * nn.functional.layer_norm(spans, spans.shape[1:])
        return self.dropout(spans).to(states.dtype)

    def _encode_tokens(self, token_embeddings: Tensor) -> Tensor:
        """Return [token, state_size]: the projected `token_embeddings`, concatenated with the BiLSTM's output."""
        states = self.input_projection(self.dropout(self.standardize(token_embeddings)))
        if self.lstm is None:
            return states
        padding = -len(states) % LSTM_CHUNK_TOKENS
        chunks = nn.functional.pad(states, (0, 0, 0, padding)).unflatten(0, (-1, LSTM_CHUNK_TOKENS))
        lstm_states = self.lstm(chunks)[0].flatten(0, 1)[: len(states)]
        return torch.cat([states, lstm_states], 1)

    def _pool_spans(self, states: Tensor, start_tokens: Tensor, end_tokens: Tensor) -> Tensor:
        """Return [mention, state_size]: the attention-weighted mean of the `states` in each span."""
        lengths = (end_tokens - start_tokens).clamp(max=MAX_POOLED_TOKENS)
        token_indices = concatenate_ranges(start_tokens.numpy(), (start_tokens + lengths).numpy())
        span_states = states.index_select(0, torch.from_numpy(token_indices))
        weights = self.attention_scorer(span_states).float().clamp(-15, 15).exp()
        terms = torch.cat([weights * span_states, weights], 1)  # the last column sums to the softmax denominator
        sums = torch.zeros(len(lengths), terms.shape[1]).index_add(0, torch.repeat_interleave(lengths), terms)
        return sums[:, :-1] / sums[:, -1:]


class SimilarityEncoder(nn.Module):
    """Encode a pair's `SIMILARITY_FEATURES`, and the attention between its mentions if they shared a window.

    An `attention_size` of 0 omits the attention.
    """

    def __init__(self, attention_size: int, output_size: int) -> None:
        super().__init__()
        self.standardize_similarities = Standardize(len(SIMILARITY_FEATURES))
        self.standardize_attention = Standardize(attention_size)
        self.similarity_projection = nn.Linear(len(SIMILARITY_FEATURES), output_size, bias=False)
        self.attention_projection = nn.Linear(attention_size, output_size) if attention_size else None

    def fit(self, examples: list[DocumentExample]) -> None:
        """Fit the standardization to a sample of the pairs of `examples`."""
        similarities = torch.cat([_stack_similarities(example.pairs)[::4] for example in examples])
        self.standardize_similarities.fit(similarities)
        if self.attention_projection is not None:
            attention = torch.cat([_gather_attention(example, example.pairs)[0][::8] for example in examples])
            self.standardize_attention.fit(attention)
        for layer in (self.standardize_similarities, self.standardize_attention):
            layer.scale += 0.05  # bounds the standardized value of a feature that is rarely nonzero

    def forward(self, example: DocumentExample, pairs: TensorColumns) -> Tensor:
        """Return [pair, output_size] for `pairs`, a batch of the pairs of `example`."""
        similarities = SIMILARITY_SCALE * self.standardize_similarities(_stack_similarities(pairs))
        hidden = self.similarity_projection(similarities)
        if self.attention_projection is None:
            return hidden
        attention, rows = _gather_attention(example, pairs)
        attention = SIMILARITY_SCALE * self.standardize_attention(attention)
        return hidden.index_add(0, rows, self.attention_projection(attention))


def _stack_similarities(pairs: TensorColumns) -> Tensor:
    return torch.stack([pairs[name] for name in SIMILARITY_FEATURES], 1)


def _gather_attention(example: DocumentExample, pairs: TensorColumns) -> tuple[Tensor, Tensor]:
    """Return [pair, attention_size] for those `pairs` whose mentions shared a window, and their row indices."""
    attention = example.attention.unflatten(1, (NEIGHBOR_COUNT, -1)).flatten(0, 1)
    anaphors = pairs["second_mention_index"]
    neighbor_ranks = anaphors - pairs["first_mention_index"] - 1
    attention_rows = (anaphors * NEIGHBOR_COUNT + neighbor_ranks.clamp(max=NEIGHBOR_COUNT - 1)).long()
    is_stored = attention[attention_rows, :4].any(1)  # a row is all zeros if its mentions shared no window
    pair_rows = ((neighbor_ranks < NEIGHBOR_COUNT) & is_stored).nonzero()[:, 0]
    return attention.index_select(0, attention_rows[pair_rows]), pair_rows
