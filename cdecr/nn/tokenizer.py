"""An encoder's tokenizer, on the `tokenizers` library alone."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, cast

from tokenizers import Tokenizer, normalizers, pre_tokenizers, processors

_ROLES = ("cls_token", "sep_token", "pad_token", "unk_token", "mask_token")
# transformers' default tokens for `_ROLES`, by the tokenizer's class name without the suffix "Fast"
_DEFAULT_TOKENS = {
    "BertTokenizer": ("[CLS]", "[SEP]", "[PAD]", "[UNK]", "[MASK]"),
    "RobertaTokenizer": ("<s>", "</s>", "<pad>", "<unk>", "<mask>"),
    "PreTrainedTokenizer": (),
    "TokenizersBackend": (),
}
_DEFAULT_CLASSES = {"bert": "BertTokenizer", "roberta": "RobertaTokenizer"}
_UNLIMITED_LENGTH = int(1e30)  # transformers' value


class EncoderTokenizer:
    """A thread-safe tokenizer that neither pads nor truncates, and treats a special token in a text as plain text.

    Attributes:
        model_max_length: The maximum length of an input sequence according to the tokenizer's config.
    """

    def __init__(self, backend: Tokenizer, special_tokens: Mapping[str, str], model_max_length: int) -> None:
        """Reconfigure and wrap `backend`. `special_tokens` has keys such as `cls_token`, each of which is optional."""
        backend.no_padding()
        backend.no_truncation()
        backend.encode_special_tokens = True
        self.backend = backend
        self.model_max_length = model_max_length
        token_ids: dict[str, Any] = {role: backend.token_to_id(token) for role, token in special_tokens.items()}
        self.cls_token_id: Any = token_ids.get("cls_token")
        self.sep_token_id: Any = token_ids.get("sep_token")
        self.pad_token_id: Any = token_ids.get("pad_token")
        self.unk_token_id: Any = token_ids.get("unk_token")
        self.mask_token_id: Any = token_ids.get("mask_token")

    @classmethod
    def from_transformers(cls, tokenizer: Any) -> Self:
        """Take over the backend of a transformers `tokenizer`. Raise ValueError if it has none."""
        if not tokenizer.is_fast:
            raise ValueError(f"Its {type(tokenizer).__name__} gives no character offsets.")
        return cls(
            tokenizer.backend_tokenizer, _get_special_tokens(tokenizer.special_tokens_map), tokenizer.model_max_length
        )

    @classmethod
    def from_directory(cls, directory: Path, model_type: str) -> Self | None:
        """Read tokenizer.json in `directory`, which has a model of `model_type`.

        Returns:
            `None` if only transformers can build the tokenizer: the file is missing, unreadable or lacks a token that
            the config names, or the tokenizer's class is not one of `_DEFAULT_TOKENS`.
        """
        settings = _read_optional_json(directory / "tokenizer_config.json")
        if "added_tokens_decoder" not in settings:  # transformers' earlier layout
            settings |= _read_optional_json(directory / "special_tokens_map.json")
        class_name = (settings.get("tokenizer_class") or _DEFAULT_CLASSES.get(model_type, "")).removesuffix("Fast")
        if class_name not in _DEFAULT_TOKENS:
            return None
        try:
            backend = Tokenizer.from_file(str(directory / "tokenizer.json"))
        except Exception:  # tokenizers raises no subclass
            return None

        special_tokens = _get_special_tokens(dict(zip(_ROLES, _DEFAULT_TOKENS[class_name], strict=False)) | settings)
        added_tokens = [token["content"] for token in settings.get("added_tokens_decoder", {}).values()]
        added_tokens += _read_optional_json(directory / "added_tokens.json")
        if any(backend.token_to_id(token) is None for token in [*special_tokens.values(), *added_tokens]):
            return None
        _apply_settings(backend, class_name, settings, special_tokens)
        max_length = settings.get("model_max_length") or settings.get("max_len") or _UNLIMITED_LENGTH
        return cls(backend, special_tokens, max_length)

    def __call__(self, texts: Sequence[str]) -> dict[str, list[Any]]:
        """Return the `input_ids` and the `offset_mapping` of each of `texts`, without special tokens."""
        encodings = self.backend.encode_batch(list(texts), add_special_tokens=False)
        return {
            "input_ids": [encoding.ids for encoding in encodings],
            "offset_mapping": [encoding.offsets for encoding in encodings],
        }

    def tokenize(self, text: str) -> list[str]:
        """Return the tokens of `text`, as they are spelled in the vocabulary."""
        return self.backend.encode(text, add_special_tokens=False).tokens

    def decode(self, token_ids: Sequence[int]) -> str:
        """Return the text of `token_ids`, including special tokens."""
        return self.backend.decode(list(map(int, token_ids)), skip_special_tokens=False)


def _read_optional_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _get_special_tokens(settings: Mapping[str, Any]) -> dict[str, str]:
    """Return the token of each of `_ROLES` that `settings` has, as a string or as a serialized `AddedToken`."""
    tokens = {role: settings[role] for role in _ROLES if settings.get(role)}
    return {role: token["content"] if isinstance(token, dict) else token for role, token in tokens.items()}


def _apply_settings(
    backend: Tokenizer, class_name: str, settings: Mapping[str, Any], special_tokens: Mapping[str, str]
) -> None:
    """Let the `settings` of tokenizer_config.json override tokenizer.json, as transformers' `class_name` does."""
    if class_name == "BertTokenizer":
        backend.normalizer = normalizers.BertNormalizer(
            handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
            strip_accents=settings.get("strip_accents"),
            lowercase=settings.get("do_lower_case", True),
        )
    elif class_name == "RobertaTokenizer":
        add_prefix_space = settings.get("add_prefix_space", False)
        tokens = [special_tokens["sep_token"], special_tokens["cls_token"]]
        sep_token, cls_token = ((token, cast(int, backend.token_to_id(token))) for token in tokens)
        trim_offsets = settings.get("trim_offsets", True)
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=add_prefix_space)
        backend.post_processor = processors.RobertaProcessing(sep_token, cls_token, trim_offsets, add_prefix_space)
