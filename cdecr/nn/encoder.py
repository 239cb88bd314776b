"""A frozen Hugging Face encoder that returns the hidden states of chosen layers."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from copy import deepcopy
from functools import cached_property, lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints, compute_offsets, concatenate_ranges
from cdecr.config import EncoderConfig
from cdecr.errors import ConfigError, ModelError
from cdecr.nn.attention import build_recording_attention
from cdecr.nn.bert import BertModel
from cdecr.nn.device import copy_to_device, select_device
from cdecr.nn.fingerprint import EncoderFingerprint, get_max_tokens
from cdecr.nn.layers import pad_sequences
from cdecr.nn.pretrained import load_pretrained

CPU_BATCH_TOKENS = 1024
GPU_BATCH_TOKENS = 16_384

_HOOK_LOCK = threading.Lock()  # a forward hook fires in every thread that runs the model


class TransformerEncoder:
    """The model and the tokenizer that `config.name` names. Layer 0 is the embeddings.

    Attributes:
        revision: The Hugging Face commit hash, or `None` for an encoder from a directory.
        max_tokens: The maximum length of an input sequence, including its special tokens.
        batch_tokens: The number of tokens in an efficient batch on `device`.
    """

    def __init__(self, config: EncoderConfig, expected: EncoderFingerprint | None = None) -> None:
        """Load the encoder. `expected` selects its revision as in `load_pretrained`, and is not verified."""
        self.config = config
        self.device = select_device(config)
        self.tokenizer, self.model, self.revision = load_pretrained(config.name, config, "encoder", expected)
        self.hidden_size: int = self.model.config.hidden_size
        self.max_tokens = get_max_tokens(self.tokenizer, self.model.config)
        self.separator_id: int = self.tokenizer.sep_token_id
        self.mask_token_id: int = self.tokenizer.mask_token_id or self.tokenizer.unk_token_id
        self.batch_tokens = CPU_BATCH_TOKENS if self.device.type == "cpu" else GPU_BATCH_TOKENS

    @property
    def blocks(self) -> nn.ModuleList:
        """The transformer blocks, which are the model's longest `ModuleList`."""
        return max((module for module in self.model.modules() if isinstance(module, nn.ModuleList)), key=len)

    @cached_property
    def fingerprint(self) -> EncoderFingerprint:
        """The result of `compute_fingerprint`, which is computed once."""
        return self.compute_fingerprint()

    def with_weights(self, weights: Mapping[str, Tensor]) -> TransformerEncoder:
        """Return a copy in which each module named in `weights` has that weight. All other parameters are shared."""
        shared_parameters = {id(parameter): parameter for parameter in self.model.parameters()}
        with _HOOK_LOCK:
            model = deepcopy(self.model, shared_parameters)
        for name, weight in weights.items():
            model.get_submodule(name).weight = nn.Parameter(weight, requires_grad=False)
        encoder = object.__new__(TransformerEncoder)
        vars(encoder).update(vars(self), model=model)
        vars(encoder).pop("fingerprint", None)
        return encoder

    def get_layer_index(self, layer_fraction: float) -> int:
        """Return the layer at `layer_fraction` of the depth: 0 is the embeddings and 1 the top layer."""
        return round(layer_fraction * self.model.config.num_hidden_layers)

    def get_layer_bounds(self, layer_range: tuple[float, float]) -> tuple[int, int]:
        """Return the indices of the bottom and the top layer for the two fractions of `layer_range`."""
        bottom_layer, top_layer = sorted(map(self.get_layer_index, layer_range))
        return bottom_layer, top_layer

    def compute_fingerprint(self) -> EncoderFingerprint:
        """Return the fingerprint of the current weights."""
        return EncoderFingerprint.from_model(self.tokenizer, self.model, self.revision)

    def __call__(self, sequences: Sequence[Ints], last_layer: int, token_indices: Ints | None = None) -> list[Tensor]:
        """Encode `sequences` of token ids, which have no special tokens at their ends.

        Args:
            sequences: The token ids of each input.
            last_layer: No higher layer is computed.
            token_indices: Indices into the concatenation of `sequences`. If given, only `last_layer` at these tokens is
                returned, and a Longformer gives them global attention.

        Returns:
            [token, hidden_size] for each layer from 0 to `last_layer`, for the concatenation of `sequences`.
        """
        inputs = [self._add_special_tokens(ids) for ids in sequences]
        input_offsets = compute_offsets([len(ids) for ids in inputs])
        content_rows = concatenate_ranges(input_offsets[:-1] + 1, input_offsets[1:] - 1)
        if token_indices is not None:
            content_rows = content_rows[token_indices]
        rows = copy_to_device(content_rows, self.device)

        if not isinstance(self.model, BertModel):
            return self._run_padded_forward(inputs, last_layer, rows, is_selection=token_indices is not None)
        if token_indices is not None:
            return self.model(inputs, last_layer, rows)
        return [states[rows] for states in self.model(inputs, last_layer)]

    def encode_with_attention(self, token_ids: Ints, last_layer: int) -> tuple[list[Tensor], list[Tensor]]:
        """Encode one sequence of `token_ids` up to `last_layer`. The outputs include its two special tokens.

        Returns:
            The hidden states [token, hidden_size] of each layer from 0, and the attention weights [head, token, token]
            of each block.

        Raises:
            ConfigError: If the architecture has no attention weight for some pairs of tokens.
        """
        sequence = self._add_special_tokens(token_ids)
        if isinstance(self.model, BertModel):
            layer_weights: list[Tensor] = []
            layer_states = self.model([sequence], last_layer, attention=build_recording_attention(layer_weights))
            return layer_states, layer_weights

        input_ids = copy_to_device(sequence[None], self.device)
        with _HOOK_LOCK, ExitStack() as stack:
            stack.callback(self.model.set_attn_implementation, self.model.config._attn_implementation)
            self.model.set_attn_implementation("eager")  # fused kernels do not return their weights
            output = self.model(input_ids, output_hidden_states=True, output_attentions=True)
        if not output.attentions or output.attentions[0].shape[2:] != (len(sequence), len(sequence)):
            raise ConfigError(
                f"The encoder {self.config.name} does not return full token-to-token attention weights. "
                "Change token_embeddings.encoder."
            )
        layer_states = [states[0] for states in output.hidden_states[: last_layer + 1]]
        return layer_states, [weights[0] for weights in output.attentions[:last_layer]]

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the config instead of the weights: another process loads the encoder by name, once."""
        return _load_matching_encoder, (self.config, self.fingerprint.model_dump_json())

    def _add_special_tokens(self, token_ids: Ints) -> Ints:
        return np.concatenate([[self.tokenizer.cls_token_id], token_ids, [self.separator_id]])

    def _run_padded_forward(
        self, inputs: Sequence[Ints], last_layer: int, rows: Tensor, *, is_selection: bool
    ) -> list[Tensor]:
        """Run the model's own forward pass, and return the states at `rows` of the concatenated `inputs`."""
        ids, mask = (tensor.to(self.device) for tensor in pad_sequences(inputs, self.tokenizer.pad_token_id))
        positions = mask.nonzero()[rows].unbind(1)
        model_inputs = {"input_ids": ids, "attention_mask": mask.long()}
        if is_selection and self.model.config.model_type == "longformer":
            model_inputs["global_attention_mask"] = torch.zeros_like(ids)
            model_inputs["global_attention_mask"][positions] = 1
        layer_states = self._record_layer_states(model_inputs, last_layer)
        if is_selection:
            layer_states = layer_states[-1:]
        return [states[positions] for states in layer_states]

    def _record_layer_states(self, model_inputs: dict[str, Tensor], last_layer: int) -> list[Tensor]:
        """Record each layer through forward hooks, and abort the forward pass after `last_layer`."""
        layer_states: list[Tensor] = []

        def record_states(states: Tensor) -> None:
            layer_states.append(states)
            if len(layer_states) > last_layer:
                raise _StopForward

        def record_embeddings(_module: nn.Module, args: tuple[Tensor, ...], kwargs: dict[str, Tensor]) -> None:
            if not layer_states:
                record_states(args[0] if args else kwargs["hidden_states"])

        def record_output(_module: nn.Module, _args: object, output: Tensor | tuple[Tensor, ...]) -> None:
            record_states(output if isinstance(output, Tensor) else output[0])

        with _HOOK_LOCK, ExitStack() as hooks, suppress(_StopForward):
            for block in self.blocks:
                hooks.enter_context(block.register_forward_pre_hook(record_embeddings, with_kwargs=True))
                hooks.enter_context(block.register_forward_hook(record_output))
            self.model(**model_inputs)
        return layer_states


class _StopForward(Exception):  # noqa: N818
    """Ends a forward pass early."""


@lru_cache(maxsize=2)
def _load_matching_encoder(config: EncoderConfig, fingerprint_json: str) -> TransformerEncoder:
    expected = EncoderFingerprint.model_validate_json(fingerprint_json)
    encoder = TransformerEncoder(config, expected)
    if difference := expected.describe_difference(encoder.fingerprint):
        raise ModelError(f"A worker has another {config.name}: {difference}. Give every machine the same encoder.")
    return encoder
