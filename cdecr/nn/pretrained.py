"""Loading a Hugging Face model with its tokenizer. A local BERT or RoBERTa encoder does not need transformers."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import torch
from safetensors import SafetensorError
lazy import huggingface_hub
lazy import transformers

from cdecr.config import EncoderConfig
from cdecr.errors import ModelError
from cdecr.nn import hub
from cdecr.nn.bert import load_bert_model, read_bert_config
from cdecr.nn.device import select_attention, select_device, select_dtype
from cdecr.nn.fingerprint import EncoderFingerprint
from cdecr.nn.tokenizer import EncoderTokenizer

type Task = Literal["encoder", "ner", "summarizer"]

_LOAD_ERRORS = (OSError, ValueError, SafetensorError)


class PretrainedModel(NamedTuple):
    """A tokenizer and a model.

    Attributes:
        tokenizer: An `EncoderTokenizer` for the task `encoder`, and otherwise one of transformers.
        model: A `BertModel` for an encoder that it supports, and otherwise one of transformers.
        revision: The Hugging Face commit hash, or `None` for a model from a directory.
    """

    tokenizer: Any
    model: Any
    revision: str | None


class _TaskSpec(NamedTuple):
    auto_class: str
    description: str
    param_name: str  # the setting that names the model


_TASK_SPECS: dict[Task, _TaskSpec] = {
    "encoder": _TaskSpec("AutoModel", "encoder", "encoder.name or --encoder"),
    "ner": _TaskSpec("AutoModelForTokenClassification", "NER model", "mention_types.model"),
    "summarizer": _TaskSpec("AutoModelForSeq2SeqLM", "summarizer", "bridges.summarizer"),
}


def load_pretrained(
    name: str, config: EncoderConfig, task: Task, expected: EncoderFingerprint | None = None
) -> PretrainedModel:
    """Load a frozen model in evaluation mode. The network is used only if the local cache lacks the model.

    Args:
        name: A directory or a Hugging Face model id, with safetensors weights.
        config: Gives the device and the precision.
        task: Selects the model's head, and the checks that the model must pass.
        expected: If it has a revision, the result is the first available of: that revision in the cache, a cached
            `main` that matches `expected`, that revision on the hub, and `main` on the hub. The caller verifies it.

    Raises:
        ModelError: If the model cannot be loaded or does not fit `task`.
    """
    device = select_device(config)
    loader = _Loader(name, task, device, select_dtype(config, device))
    try:
        if Path(name).is_dir():
            pretrained = loader.load_directory(Path(name), None)
        else:
            pretrained = loader.load_from_cache(expected) or loader.download_model(expected)
    except (*_LOAD_ERRORS, hub.HubConnectionError) as error:
        spec = _TASK_SPECS[task]
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise ModelError(
            f"Cannot load the {spec.description} {name}: {cause}. Its first download needs the network. "
            f"Or set {spec.param_name} to a directory or a Hugging Face model with safetensors weights."
        ) from error
    pretrained.model.to(device).eval().requires_grad_(False)
    return pretrained


@dataclass(frozen=True)
class _Loader:
    """Loads the model `name` for `task`, with the attention kernel for `device`, from each possible location."""

    name: str
    task: Task
    device: torch.device
    dtype: torch.dtype

    def load_directory(self, directory: Path, commit_hash: str | None) -> PretrainedModel:
        """Load the files in `directory`, which are those of `commit_hash`."""
        bert_config = read_bert_config(directory) if self.task == "encoder" else None
        if bert_config is None:
            return self._load_with_transformers(str(directory), commit_hash, local_files_only=True)
        tokenizer = EncoderTokenizer.from_directory(directory, bert_config.model_type)
        tokenizer = tokenizer or self._load_tokenizer(str(directory), local_files_only=True)
        model, missing_keys = load_bert_model(directory, bert_config, self.device, self.dtype)
        _check_model(self.name, self.task, tokenizer, sorted(missing_keys))
        return PretrainedModel(tokenizer, model, commit_hash)

    def load_from_cache(self, expected: EncoderFingerprint | None) -> PretrainedModel | None:
        """Return the revision of `expected`, else a matching `main`, or `None` if the cache has neither in full."""
        for revision in _list_revisions(expected):
            snapshot_directory = hub.find_cached_snapshot(self.name, revision)
            if snapshot_directory is None:
                continue
            with suppress(*_LOAD_ERRORS):  # an interrupted download leaves an incomplete snapshot
                pretrained = self.load_directory(snapshot_directory, snapshot_directory.name)
                if expected is None or expected.revision in (None, pretrained.revision):
                    return pretrained
                if expected.describe_difference(EncoderFingerprint.from_model(*pretrained)) is None:
                    return pretrained
        return None

    def download_model(self, expected: EncoderFingerprint | None) -> PretrainedModel:
        """Return the revision of `expected`, or else `main`: a mirror may serve no other revision."""
        hub.limit_etag_timeout()
        huggingface_hub.logging.set_verbosity_error()
        if expected is not None and expected.revision is not None:
            with suppress(*_LOAD_ERRORS):
                return self._download_revision(expected.revision)
        return self._download_revision(hub.MAIN_REVISION)

    def _download_revision(self, revision: str) -> PretrainedModel:
        commit_hash = hub.fetch_commit_hash(self.name, revision)
        with hub.wrap_connection_errors():
            self._load_with_transformers(self.name, commit_hash, revision=revision)  # it selects the files to download
        snapshot_directory = hub.find_cached_snapshot(self.name, commit_hash or revision)
        if snapshot_directory is None:
            raise OSError(f"The cache lacks the revision {commit_hash or revision} after its download.")
        return self.load_directory(snapshot_directory, commit_hash)

    def _load_tokenizer(self, source: str, **options: Any) -> Any:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
        # Without its vocabulary files, transformers returns a tokenizer of little more than the special tokens.
        if tokenizer.vocab_size <= len(tokenizer.all_special_ids) + 1:
            raise ValueError("The tokenizer's vocabulary is missing.")
        return EncoderTokenizer.from_transformers(tokenizer) if self.task == "encoder" else tokenizer

    def _load_with_transformers(self, source: str, commit_hash: str | None, **options: Any) -> PretrainedModel:
        """Load and check the directory or model id `source`. `options` are arguments of `from_pretrained`."""
        tokenizer = self._load_tokenizer(source, **options)
        auto_class = getattr(transformers, _TASK_SPECS[self.task].auto_class)
        model, loading_info = auto_class.from_pretrained(
            source,
            dtype=self.dtype,
            attn_implementation=None if self.task == "summarizer" else select_attention(self.device, self.dtype),
            use_safetensors=True,
            output_loading_info=True,
            **options,
        )
        _check_model(self.name, self.task, tokenizer, sorted(loading_info["missing_keys"]))
        return PretrainedModel(tokenizer, model, commit_hash)


def _list_revisions(expected: EncoderFingerprint | None) -> list[str]:
    """Return the revisions that can match `expected`, in order of preference."""
    if expected is None or expected.revision is None:
        return [hub.MAIN_REVISION]
    return [expected.revision, hub.MAIN_REVISION]


def _check_model(name: str, task: Task, tokenizer: Any, missing_keys: list[str]) -> None:
    if task == "ner" and missing_keys:
        raise ModelError(f"{name} is not trained to tag named entities. Change mention_types.model.")
    required_keys = [key for key in missing_keys if "pooler" not in key]
    if required_keys:
        description = _TASK_SPECS[task].description
        raise ModelError(f"The {description} {name} lacks the weight {required_keys[0]}. Download it again.")
    if task == "encoder" and None in (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id):
        raise ModelError(f"{name} is not an encoder like BERT: it lacks special tokens. Change encoder.name.")
