"""Reading and validating params.yaml."""

import difflib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import yaml
from pydantic import Field, ValidationError, model_validator

from cdecr import config
from cdecr.errors import ConfigError, format_validation_error
from cdecr.inference.presets import Preset
from cdecr.runtime.files import read_text

PARAMS_PATH = Path("params.yaml")

CorpusKind = Literal["events", "entities", "treebank"]  # also the package of its stages
EventFormat = Literal["ecb", "gvc", "news", "jsonl", "combined"]
EntityFormat = Literal["ontogum", "litbank", "conll", "combined-entities"]
TreebankFormat = Literal["gum", "dis"]

# The params that select a corpus of each kind, and its treebank.
SELECTORS: dict[CorpusKind, tuple[str, str]] = {
    "events": ("corpus", "treebank"),
    "entities": ("entity_corpus", "entity_treebank"),
}


class CorpusParams(config.Section, frozen=True):
    """An entry of `corpora`, merged over the top-level sections."""

    format: EventFormat | EntityFormat | TreebankFormat
    source: Path
    treebank: str | None = None
    generic_cluster: str | None = None
    preset: Preset = "full"
    genres: list[str] | None = None
    folds: Literal["all"] | Annotated[list[Annotated[int, Field(ge=0, le=9)]], Field(min_length=1)] = Field([0])
    scheduler: str | None

    encoder: config.EncoderConfig
    segmenter: config.SegmenterConfig
    parser: config.ParserConfig

    subtopics: config.SubtopicsConfig
    trigger_detector: config.TriggerDetectorConfig
    mention_encoder: config.MentionEncoderConfig
    state_regressor: config.StateRegressorConfig
    embeddings: config.EmbeddingsConfig
    candidates: config.CandidatesConfig
    coarse_scorer: config.CoarseScorerConfig
    conflicts: config.ConflictsConfig
    passages: config.PassagesConfig
    pair_selection: config.PairSelectionConfig
    coherence: config.CoherenceConfig
    bridges: config.BridgesConfig
    cross_encoder: config.CrossEncoderConfig
    clustering: config.ClusteringConfig
    lemma_baseline: config.LemmaBaselineConfig

    entity_annotations: config.EntityAnnotationsConfig
    entity_detector: config.DetectorConfig
    entity_ranker: config.RankerConfig
    entity_linker: config.CoarseScorerConfig
    argument_scorer: config.ArgumentScorerConfig

    token_embeddings: config.TokenEmbeddingsConfig
    mention_types: config.MentionTypesConfig
    antecedents: config.AntecedentsConfig
    entity_trees: config.EntityTreesConfig
    ranker: config.RankerConfig
    entity_clustering: config.EntityClusteringConfig

    @property
    def kind(self) -> CorpusKind:
        if self.format in get_args(TreebankFormat):
            return "treebank"
        return "entities" if self.format in get_args(EntityFormat) else "events"

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if (self.kind == "treebank") != (self.treebank is None):
            raise ValueError("a corpus of events or entities names a treebank, and a treebank does not")
        if self.folds != [0] and self.format != "litbank":
            raise ValueError("only the format litbank has folds")
        if self.ranker.trees != "none" and self.entity_trees.fold_count is None:
            raise ValueError("ranker.trees needs trees, so entity_trees.fold_count cannot be null")
        if self.ranker.use_types and self.mention_types.model is None:
            raise ValueError("ranker.use_types needs a mention_types.model")
        if self.entity_ranker.trees != "none" or self.entity_ranker.use_types:
            raise ValueError("entity_ranker runs no parser or tagger, so trees must be none and use_types false")
        return self


SECTION_CLASSES = {
    name: field.annotation
    for name, field in CorpusParams.model_fields.items()
    if isinstance(field.annotation, type) and issubclass(field.annotation, config.Section)
}


def read_params() -> dict[str, Any]:
    """Return the content of params.yaml, after checking its top-level keys."""
    try:
        params = yaml.load(read_text(PARAMS_PATH), yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise ConfigError(f"{PARAMS_PATH} is not valid YAML: {' '.join(str(error).split())}") from error
    selectors = [key for keys in SELECTORS.values() for key in keys]
    _check_keys(params, "", [*selectors, "local_paths", "scheduler", "corpora", *SECTION_CLASSES])
    for key in ("local_paths", "corpora"):
        _check_mapping(params.get(key), key)
    for name, section_class in SECTION_CLASSES.items():
        _check_keys(params.get(name), name, section_class.model_fields)
    return params


def read_corpus_params(name: str) -> CorpusParams:
    """Return the params of the entry `name`. All entries are validated, so that an error precedes any long stage."""
    params = read_params()
    corpora = {entry_name: _validate_entry(params, entry_name) for entry_name in params["corpora"]}
    if name not in corpora:
        raise ConfigError(f"{PARAMS_PATH} has no corpus {name}. Choose one of {', '.join(corpora)}, or add it there.")
    _check_treebank(corpora, name)
    return corpora[name]


def resolve_entry(entries: Mapping[str, Any], name: str, descendants: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return `entries[name]` merged over the entries that it extends. `descendants` are those that extend it."""
    location = f"corpora.{name}"
    entry = entries[name]
    _check_keys(entry, location, ["extends", *(key for key in CorpusParams.model_fields if key != "scheduler")])
    for key, section_class in SECTION_CLASSES.items():
        _check_keys(entry.get(key, {}), f"{location}.{key}", section_class.model_fields)
    if "extends" not in entry:
        return entry
    parent = entry["extends"]
    if not isinstance(parent, str) or parent not in entries:
        raise ConfigError(f"{PARAMS_PATH}: {location}.extends is {parent!r}; expected one of {', '.join(entries)}.")
    if parent in (name, *descendants):
        raise ConfigError(f"{PARAMS_PATH}: {location}.extends is {parent!r}, which forms a cycle.")
    overrides = {key: value for key, value in entry.items() if key != "extends"}
    return merge_overrides(resolve_entry(entries, parent, (name, *descendants)), overrides)


def merge_overrides(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return `base` with the values of `overrides`. A section is merged key by key."""
    merged = dict(base)
    for key, value in overrides.items():
        merged[key] = base.get(key, {}) | value if key in SECTION_CLASSES else value
    return merged


def _validate_entry(params: Mapping[str, Any], name: str) -> CorpusParams:
    if not re.fullmatch(r"\w[\w.-]*", str(name), re.ASCII) or not isinstance(name, str):
        raise ConfigError(f"{PARAMS_PATH}: corpora has the key {name!r}; expected text of letters, digits and -_.")
    base = {key: params.get(key) for key in ("scheduler", *SECTION_CLASSES)}
    try:
        return CorpusParams.model_validate(merge_overrides(base, resolve_entry(params["corpora"], name)))
    except ValidationError as error:
        raise ConfigError(f"{PARAMS_PATH}, for corpora.{name}: {format_validation_error(error)}.") from error


def _check_treebank(corpora: Mapping[str, CorpusParams], name: str) -> None:
    corpus = corpora[name]
    if corpus.treebank is None:
        return
    treebank = corpora.get(corpus.treebank)
    if treebank is None or treebank.kind != "treebank":
        raise ConfigError(f"{PARAMS_PATH}: corpora.{name}.treebank must name an entry of format gum or dis.")
    for key in ("name", "discourse_layer_range"):
        if getattr(corpus.encoder, key) != getattr(treebank.encoder, key):
            raise ConfigError(
                f"{PARAMS_PATH}: {name} and its treebank {corpus.treebank} differ in encoder.{key}, "
                "so the parser could not read its embeddings. Give both the same value."
            )


def _check_keys(value: Any, location: str, known_keys: Iterable[str]) -> None:
    _check_mapping(value, location)
    choices = list(known_keys)
    for key in value:
        if key not in choices:
            matches = difflib.get_close_matches(str(key), choices, 1)
            fix = f"Did you mean {matches[0]}?" if matches else f"Use one of {', '.join(choices)}."
            path = f"{location}.{key}" if location else key
            raise ConfigError(f"{PARAMS_PATH}: unknown param {path}. {fix}")


def _check_mapping(value: object, location: str) -> None:
    if not isinstance(value, dict):
        raise ConfigError(f"{PARAMS_PATH}: {location or 'the file'} must be a mapping of keys to values.")
