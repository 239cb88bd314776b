"""BERT and RoBERTa on concatenated sequences, without transformers, whose import takes seconds.

No linear layer spends time on padding, and a sequence's hidden states do not depend on the others in its batch.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from pydantic import BaseModel, Field, ValidationError
from safetensors import safe_open
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints, concatenate_ranges
from cdecr.nn.attention import Attention, build_attention
from cdecr.nn.device import copy_to_device
from cdecr.nn.linear import apply_linear

WEIGHTS_NAME = "model.safetensors"


class BertConfig(BaseModel, frozen=True):
    """The values of config.json that change the output, with transformers' defaults. Other keys are ignored."""

    model_type: Literal["bert", "roberta", "xlm-roberta"]
    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    max_position_embeddings: int
    type_vocab_size: int = 2
    layer_norm_eps: float = 1e-12
    pad_token_id: int = Field(default_factory=lambda values: 0 if values.get("model_type") == "bert" else 1)
    hidden_act: Literal["gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"
    is_decoder: Literal[False] = False
    add_cross_attention: Literal[False] = False


def read_bert_config(directory: Path) -> BertConfig | None:
    """Return the config of the model in `directory`, or `None` unless `load_bert_model` supports that model."""
    if not (directory / WEIGHTS_NAME).exists():
        return None
    try:
        return BertConfig.model_validate_json((directory / "config.json").read_bytes())
    except OSError, ValidationError:
        return None


class BertModel(nn.Module):
    """The embeddings and the blocks. Their names are those of transformers, and stored adapters refer to them.

    The weights are uninitialized until `load_bert_model` assigns them.
    """

    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.config = config
        self.embeddings: Any = _build_group(
            word_embeddings=_build_embedding(config.vocab_size, config),
            position_embeddings=_build_embedding(config.max_position_embeddings, config),
            token_type_embeddings=_build_embedding(config.type_vocab_size, config),
            LayerNorm=_build_layer_norm(config),
        )
        self.encoder: Any = _build_group(layer=nn.ModuleList(_Block(config) for _ in range(config.num_hidden_layers)))

    @property
    def device(self) -> torch.device:
        return self.embeddings.LayerNorm.weight.device

    @property
    def dtype(self) -> torch.dtype:
        return self.embeddings.LayerNorm.weight.dtype

    def forward(
        self,
        sequences: Sequence[Ints],
        last_layer: int,
        output_rows: Tensor | None = None,
        attention: Attention | None = None,
    ) -> list[Tensor]:
        """Return [token, hidden_size] for each layer from 0 to `last_layer`, for the concatenation of `sequences`.

        Args:
            sequences: The token ids of each input, including its special tokens.
            last_layer: No higher layer is computed.
            output_rows: If given, only `last_layer` is returned, and it is computed only for these tokens.
            attention: Replaces that of `build_attention`.
        """
        lengths = np.array([len(sequence) for sequence in sequences])
        attention = attention or build_attention(lengths, self.device)
        layer_states = [self._embed_tokens(np.concatenate(sequences), lengths)]
        if last_layer == 0 and output_rows is not None:
            return [layer_states[0][output_rows]]
        for layer_index, block in enumerate(self.encoder.layer[:last_layer], 1):
            hidden = layer_states[-1] if output_rows is None else layer_states.pop()
            layer_states.append(block(hidden, attention, output_rows if layer_index == last_layer else None))
        return layer_states

    def _embed_tokens(self, token_ids: Ints, lengths: Ints) -> Tensor:
        # RoBERTa's positions start after its padding id.
        first_position = 0 if self.config.model_type == "bert" else self.config.pad_token_id + 1
        positions = first_position + concatenate_ranges(np.zeros_like(lengths), lengths)
        inputs = copy_to_device(np.stack([token_ids, positions]), self.device)
        embeddings = self.embeddings
        summed = embeddings.word_embeddings(inputs[0]) + embeddings.token_type_embeddings.weight[0]
        return embeddings.LayerNorm(summed + embeddings.position_embeddings(inputs[1]))


def load_bert_model(
    directory: Path, config: BertConfig, device: torch.device, dtype: torch.dtype
) -> tuple[BertModel, list[str]]:
    """Return the model in `directory`, and the names of the weights that its file lacks.

    On a CPU, weights that are stored in `dtype` stay memory-mapped, so unused rows are never read.

    Raises:
        ValueError: If the shape of a weight contradicts `config`.
    """
    model = BertModel(config)
    weights = {}
    with safe_open(directory / WEIGHTS_NAME, "pt") as file:
        stored_names = {_normalize_weight_name(name): name for name in file.keys()}  # noqa: SIM118
        for name, parameter in model.named_parameters():
            if name not in stored_names:
                continue
            weight = file.get_tensor(stored_names[name])
            if weight.shape != parameter.shape:
                raise ValueError(
                    f"The weight {name} has the shape {list(weight.shape)}, "
                    f"but config.json implies {list(parameter.shape)}."
                )
            weights[name] = weight.to(device).to(dtype)
    missing_names, _ = model.load_state_dict(weights, strict=False, assign=True)
    return model, missing_names


class _UninitializedLinear(nn.Linear):
    """Initialization takes time, even on the device `meta`, where it imports sympy."""

    def reset_parameters(self) -> None:
        pass


class _Block(nn.Module):
    """Self-attention and a feed-forward network, each with a residual connection and layer normalization."""

    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.head_count = config.num_attention_heads
        projections = {name: _UninitializedLinear(size, size) for name in ("query", "key", "value")}
        self.attention: Any = _build_group(self=nn.ModuleDict(projections), output=_build_output(size, config))
        self.intermediate: Any = _build_group(dense=_UninitializedLinear(size, config.intermediate_size))
        self.output: Any = _build_output(config.intermediate_size, config)

    def forward(self, hidden: Tensor, attention: Attention, output_rows: Tensor | None) -> Tensor:
        """Map `hidden`, [token, hidden_size], to the next layer's states at `output_rows`, or else at all tokens."""
        projections = [apply_linear(layer, hidden) for layer in self.attention.self.values()]
        context = attention(*(projection.unflatten(1, (self.head_count, -1)) for projection in projections)).flatten(1)
        if output_rows is not None:
            hidden = hidden[output_rows]
            context = context[output_rows]
        hidden = self.attention.output.LayerNorm(apply_linear(self.attention.output.dense, context) + hidden)
        intermediate = nn.functional.gelu(apply_linear(self.intermediate.dense, hidden))
        return self.output.LayerNorm(apply_linear(self.output.dense, intermediate) + hidden)


def _build_group(**modules: nn.Module) -> nn.ModuleDict:
    return nn.ModuleDict(modules)


def _build_embedding(row_count: int, config: BertConfig) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.empty(row_count, config.hidden_size))


def _build_layer_norm(config: BertConfig) -> nn.LayerNorm:
    return nn.LayerNorm(config.hidden_size, config.layer_norm_eps)


def _build_output(input_size: int, config: BertConfig) -> nn.ModuleDict:
    dense = _UninitializedLinear(input_size, config.hidden_size)
    return _build_group(dense=dense, LayerNorm=_build_layer_norm(config))


def _normalize_weight_name(name: str) -> str:
    """Return `name` without the prefix of a model with a task head, and without TensorFlow's spellings."""
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
