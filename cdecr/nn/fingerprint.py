"""The properties of an encoder that its output depends on, and the Hugging Face commit that has them."""

import hashlib
import json
import re
from typing import Any, Self

from pydantic import BaseModel, JsonValue
lazy import transformers

from cdecr.nn.bert import BertConfig
from cdecr.nn.tokenizer import EncoderTokenizer

# The config keys that concern only training, generation, a task's head or an optimization.
_IGNORED_KEY = re.compile(
    r"^_|dropout|layerdrop|initializer|classifier|^decoder_|^summary_|^(bos|eos)_token_id$"
    r"|^(use_cache|gradient_checkpointing|tie_word_embeddings|reference_compile)$"
)
_SAMPLE_TEXT = "Zoë's Mill reopened, unaffected."  # its tokens show the casing, the accents and a prefix space


class EncoderFingerprint(BaseModel, frozen=True, extra="forbid"):
    """A description of an encoder, which is independent of its precision, device and location.

    Attributes:
        revision: The Hugging Face commit to ask for, if one is known. A copy from elsewhere can match too.
        weights_hash: A hash of the vocabulary and of a sample of each weight.
        config: The values of the model's and the tokenizer's configs that change the output.
    """

    revision: str | None
    weights_hash: str
    config: dict[str, JsonValue]

    @classmethod
    def from_model(cls, tokenizer: EncoderTokenizer, model: Any, revision: str | None) -> Self:
        """Return the fingerprint of `tokenizer` and `model`, which are from the commit `revision`."""
        return cls(
            revision=revision,
            weights_hash=_compute_weights_hash(tokenizer, model),
            config=extract_config_values(tokenizer, model.config),
        )

    def describe_difference(self, actual: EncoderFingerprint) -> str | None:
        """Return the first way in which `actual` differs from this expected fingerprint, or `None` if it matches.

        A config key that only one of them has does not count, because releases of transformers add and drop keys.
        """
        if actual.weights_hash != self.weights_hash:
            return "its weights or its vocabulary differ"
        for key, expected_value in self.config.items():
            actual_value = actual.config.get(key, expected_value)
            if actual_value != expected_value:
                return f"its {key} is {actual_value!r} instead of {expected_value!r}"
        return None


def get_max_tokens(tokenizer: EncoderTokenizer, model_config: Any) -> int:
    """Return the maximum length of an input sequence that `tokenizer` and `model_config` allow."""
    position_count = getattr(model_config, "max_position_embeddings", tokenizer.model_max_length)
    return min(tokenizer.model_max_length, position_count - 2)  # RoBERTa and its derivatives reserve two positions


def extract_config_values(tokenizer: EncoderTokenizer, model_config: Any) -> dict[str, JsonValue]:
    """Return the values of `model_config` and the settings of `tokenizer` that change an encoder's hidden states."""
    cls_token, sep_token = map(tokenizer.backend.id_to_token, (tokenizer.cls_token_id, tokenizer.sep_token_id))
    sample_tokens = [cls_token, *tokenizer.tokenize(_SAMPLE_TEXT), sep_token]
    return _extract_model_values(model_config) | {
        "max_tokens": get_max_tokens(tokenizer, model_config),
        "tokenized_sample": " ".join(map(str, sample_tokens)),
    }


def _extract_model_values(model_config: Any) -> dict[str, JsonValue]:
    if isinstance(model_config, BertConfig):
        return model_config.model_dump(exclude={"position_embedding_type"})
    generic_keys = transformers.PreTrainedConfig().to_dict().keys() - {"model_type"}
    all_values = json.loads(model_config.to_json_string(use_diff=False))
    return {key: value for key, value in all_values.items() if key not in generic_keys and not _IGNORED_KEY.search(key)}


def _compute_weights_hash(tokenizer: EncoderTokenizer, model: Any) -> str:
    """Stored models have this hash, so its value must never change."""
    weights = (weight.flatten() for name, weight in model.named_parameters() if "pooler" not in name)
    samples = sorted(weight[:: len(weight) // 64 + 1].bfloat16().tolist() for weight in weights)
    vocabulary = sorted(tokenizer.backend.get_vocab().items())
    return hashlib.sha256(ascii((vocabulary, samples)).encode()).hexdigest()
