"""Conversion of stored weights, tables and model manifests from format version 1 to the current version.

Releases 0.1.0 to 0.5.0 wrote version 1. Every function converts in memory, and no file is changed. No other module
knows a name or a default of version 1.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

lazy import pyarrow as pa

FORMAT_VERSION = 2
READABLE_VERSIONS = (1, FORMAT_VERSION)

type JsonObject = dict[str, Any]


def _rename_keys[Value](values: Mapping[str, Value], new_names: Mapping[str, str]) -> dict[str, Value]:
    if not isinstance(values, Mapping):  # it comes from a file
        raise TypeError(f"expected a JSON object, got {values!r}")
    return {new_names.get(name, name): value for name, value in values.items()}


def _get_old_name(name: str, new_names: Mapping[str, str]) -> str:
    """Return the key of `new_names` whose value is `name`, or else `name`."""
    return next((old_name for old_name, new_name in new_names.items() if new_name == name), name)


# Weights


@dataclass(frozen=True)
class _ModuleMigration:
    """The differences between a module of version 1 and the class `class_name`.

    Attributes:
        argument_names: The new name of each renamed constructor argument.
        argument_defaults: The values of the arguments that a file may lack, by their old names.
        key_parts: Replacements of whole dot-separated parts of the state-dict keys, which apply in order.
    """

    class_name: str
    argument_names: Mapping[str, str] = field(default_factory=dict)
    argument_defaults: Mapping[str, object] = field(default_factory=dict)
    key_parts: Mapping[str, str] = field(default_factory=dict)

    def migrate_key(self, key: str) -> str:
        """Return the current form of the state-dict `key`."""
        delimited_key = f".{key}."
        for old_part, new_part in self.key_parts.items():
            delimited_key = delimited_key.replace(f".{old_part}.", f".{new_part}.")
        return delimited_key.strip(".")


_SIZE_ARGUMENTS = {"inputs": "input_size", "width": "hidden_size"}
_INPUT_LAYER_PARTS = {"standardise": "standardize", "project": "projection"}

_MODULE_MIGRATIONS = {
    "Segmenter": _ModuleMigration("Segmenter", _SIZE_ARGUMENTS, key_parts=_INPUT_LAYER_PARTS),
    "Detector": _ModuleMigration("TriggerDetector", _SIZE_ARGUMENTS, key_parts=_INPUT_LAYER_PARTS),
    "Parser": _ModuleMigration(
        "Parser",
        _SIZE_ARGUMENTS,
        key_parts={
            "standardise": "standardize",
            "gaps": "boundary_embedding",
            "directions": "lstms",
            "split_score": "split_scorer",
            "node_vector": "node_projection",
            "label_scores": "label_classifier",
            "roles": "role_projection",
            "sizes": "size_embedding",
        },
    ),
    "CoherenceModel": _ModuleMigration(
        "CoherenceModel",
        _SIZE_ARGUMENTS,
        key_parts={**_INPUT_LAYER_PARTS, "overlap": "cosine_weight", "own": "self_loop"},
    ),
    "Scales": _ModuleMigration("EmbeddingScaler", {"width": "hidden_size"}),
    "CheapScorer": _ModuleMigration(
        "CoarseScorer",
        argument_names={
            "features": "feature_names",
            "width": "hidden_size",
            "inputs": "embedding_size",
            "rank": "projection_size",
        },
        argument_defaults={"inputs": 0, "rank": 0, "generic_threshold": 1},
        key_parts={
            "standardise": "standardize",
            "kinds": "trigger_projection",
            "project": "linear",
            "generic": "generic_classifier",
            "logit": "linear",
        },
    ),
    "JointScorer": _ModuleMigration(
        "CrossEncoder",
        argument_names={
            "inputs": "hidden_size",
            "rank": "lora_rank",
            "node_width": "node_embedding_size",
            "steps": "path_vocabulary",
            "tree_distances": "use_tree_distances",
            "trees": "use_trees",
        },
        argument_defaults={"tree_distances": False, "trees": True},
        key_parts={
            **_INPUT_LAYER_PARTS,
            "trees.parent": "tree_encoder.lca_projection",
            "trees.size": "tree_encoder.lca_size_embedding",
            "trees.steps": "tree_encoder.step_embedding",
            "trees.path": "tree_encoder.path_lstm",
            "trees.distances": "tree_encoder.distance_embeddings",
        },
    ),
    "Ranker": _ModuleMigration(
        "MentionRanker",
        argument_names={"inputs": "input_size", "heads": "attention_size"},
        key_parts={
            "spans": "span_encoder",
            "features": "feature_encoder",
            "standardise": "standardize",
            "project": "input_projection",
            "attend": "attention_scorer",
            "combine": "output_projection",
            "sides": "mention_projection",
            "together": "product_projection",
            "featured": "feature_projection",
            "cues": "similarity_encoder",
            "standardise_measures": "standardize_similarities",
            "standardise_attention": "standardize_attention",
            "measures": "similarity_projection",
            "attention": "attention_projection",
            "new": "new_entity_scorer",
        },
    ),
}

_PAIR_FEATURE_NAMES = {
    "trigger_letters": "trigger_trigrams",
    "sentence_vector": "sentence_embedding",
    "document_story": "document_tfidf",
    "document_story_smoothed": "document_tfidf_smoothed",
    "days_apart": "day_distance",
    "dated": "has_dates",
    "sentences_apart": "sentence_distance",
    "lemma_share_low": "lemma_document_fraction_min",
    "lemma_share_high": "lemma_document_fraction_max",
    "lemma_repeats_low": "lemma_count_min",
    "lemma_repeats_high": "lemma_count_max",
    "place_low": "sentence_index_min",
    "place_high": "sentence_index_max",
    "words_low": "word_count_min",
    "words_high": "word_count_max",
    "behind_best_in_sentence_low": "margin_to_best_in_sentence_min",
    "behind_best_in_sentence_high": "margin_to_best_in_sentence_max",
    "behind_best_in_doc_low": "margin_to_best_in_doc_min",
    "behind_best_in_doc_high": "margin_to_best_in_doc_max",
    "closest_triggers_low": "neighbor_similarity_min",
    "closest_triggers_high": "neighbor_similarity_max",
    "signature": "trigger_context_tfidf",
    "lemma_frequency_low": "lemma_frequency_min",
    "lemma_frequency_high": "lemma_frequency_max",
    "mentions_in_doc_low": "doc_mention_count_min",
    "mentions_in_doc_high": "doc_mention_count_max",
    "trigger_names_missing_low": "trigger_names_missing_min",
    "trigger_names_missing_high": "trigger_names_missing_max",
    "nearby_names_missing_low": "nearby_names_missing_min",
    "nearby_names_missing_high": "nearby_names_missing_max",
    "lemmas_share_sentences": "lemma_sentence_cooccurrence",
    "lemmas_share_documents": "lemma_document_cooccurrence",
    "other_lemma_beside_low": "other_lemma_cooccurrence_min",
    "other_lemma_beside_high": "other_lemma_cooccurrence_max",
    "triggers_beside": "trigger_cooccurrence",
}

_RANKER_CONFIG_KEYS = {
    "rate": "learning_rate",
    "types": "use_types",
    "sentence_distance": "use_sentence_distance",
    "cues": "use_handcrafted_features",
    "projection": "projection_size",
    "lstm": "lstm_hidden_size",
    "embedding": "feature_embedding_size",
    "hidden": "hidden_size",
    "members": "ensemble_size",
    "patience": "early_stopping_epochs",
}


def migrate_weights[Tensor](header: JsonObject, weights: dict[str, Tensor]) -> tuple[JsonObject, dict[str, Tensor]]:
    """Return the header and the state dict of a weight file in the current format.

    Args:
        header: The class name (`model`), the format `version` and the constructor's `arguments`.
        weights: The state dict. Its tensors are not copied.

    Returns:
        New objects for version 1, and the arguments themselves for any other version.
    """
    if header["version"] != 1:
        return header, weights
    migration = _MODULE_MIGRATIONS.get(header["model"], _ModuleMigration(header["model"]))
    old_arguments: JsonObject = {**migration.argument_defaults, **header["arguments"]}
    arguments = _rename_keys(old_arguments, migration.argument_names)
    match migration.class_name:
        case "CoarseScorer":
            arguments["feature_names"] = [_PAIR_FEATURE_NAMES.get(name, name) for name in arguments["feature_names"]]
        case "CrossEncoder" if arguments["head"] == "paper":
            arguments["head"] = "concatenation"
        case "MentionRanker":
            arguments["config"] = _rename_keys(arguments["config"], _RANKER_CONFIG_KEYS)
    new_header = {"model": migration.class_name, "version": FORMAT_VERSION, "arguments": arguments}
    return new_header, {migration.migrate_key(key): tensor for key, tensor in weights.items()}


# Tables

# The intermediate tables that a result of version 1 may lack, by their current names. They are read as empty.
OPTIONAL_VERSION_1_TABLES = frozenset({"conflicts", "input_annotations"})

_TABLE_NAMES = {
    "cheap_scores": "coarse_scores",
    "joint_scores": "cross_encoder_scores",
    "choice": "clustering_params",
    "unmarked": "unannotated_documents",
    "given": "input_annotations",
}
_CLUSTERING_KEYS = {"cheap_weight": "coarse_weight", "joint_pair_weight": "cross_encoder_pair_weight"}
_CLUSTERING_DEFAULTS = {"cross_encoder_pair_weight": 1.0, "embedding_weight": 0.0, "detected_size_exponent": 0.0}
_COLUMN_NAMES = {
    "doc": "doc_index",
    "sentence": "sentence_index",
    "mention": "mention_index",
    "a": "first_mention_index",
    "b": "second_mention_index",
    "first": "first_doc_index",
    "second": "second_doc_index",
    "vector": "embedding",
    "vectors": "embeddings",
    "reading": "sequence_id",
    "lcp_edus": "lca_edu_count",
    "lcp_vector": "lca_embedding",
    "link": "antecedent_score",
    **_CLUSTERING_KEYS,
}
# The Arrow type and the value of each column that a table of version 1 may lack.
_COLUMN_DEFAULTS: dict[str, dict[str, tuple[str, object]]] = {
    "coarse_scores": {"embedding_logit": ("float32", None)},
    "result_mentions": {"kind": ("string", "event")},
    "clustering_params": {name: ("float64", value) for name, value in _CLUSTERING_DEFAULTS.items()},
}


def get_version_1_table_name(table_name: str) -> str:
    """Return the name under which a result of version 1 stores the intermediate table `table_name`."""
    return _get_old_name(table_name, _TABLE_NAMES)


def migrate_table_name(table_name: str) -> str:
    """Return the current name of the intermediate table that a result of version 1 stores as `table_name`."""
    return _TABLE_NAMES.get(table_name, table_name)


def migrate_column_names(names: Iterable[str]) -> list[str]:
    """Return the current name of each column in `names`, which are those of an intermediate table of version 1."""
    return [_COLUMN_NAMES.get(name, name) for name in names]


def migrate_table(table: pa.Table, table_name: str) -> pa.Table:
    """Return `table` with the columns and the metadata of the current schema `table_name`.

    A table whose metadata has no version 1 is returned unchanged.
    """
    metadata = table.schema.metadata or {}
    if metadata.get(b"cdecr.version") != b"1":
        return table
    if table_name != "result_documents":  # it has no renamed column, and the user's columns may have any name
        table = table.rename_columns(migrate_column_names(table.column_names))
    for name, (type_name, value) in _COLUMN_DEFAULTS.get(table_name, {}).items():
        if name not in table.column_names:
            scalar = pa.scalar(value, pa.type_for_alias(type_name))
            table = table.append_column(name, pa.repeat(scalar, len(table)))
    return table.replace_schema_metadata({"cdecr.table": table_name, "cdecr.version": str(FORMAT_VERSION)})


def migrate_any_table(table: pa.Table) -> pa.Table:
    """Apply `migrate_table` to `table`, with the schema name that its metadata gives."""
    stored_name = (table.schema.metadata or {}).get(b"cdecr.table", b"").decode(errors="replace")
    return migrate_table(table, migrate_table_name(stored_name))


# Model directories

_WEIGHT_NAMES = {
    "detector": "trigger_detector",
    "scales": "embedding_scaler",
    "cheap": "coarse_scorer",
    "joint": "cross_encoder",
}
_MODEL_FILE_NAMES = {
    "presets.json": "clustering.json",
    **{f"{old_name}.safetensors": f"{new_name}.safetensors" for old_name, new_name in _WEIGHT_NAMES.items()},
}
_ENCODER_KEYS = {"window": "window_tokens", "discourse_depths": "discourse_layer_range"}
_EMBEDDINGS_KEYS = {"trigger_depths": "trigger_layer_fractions", "sentence_depth": "sentence_layer_fraction"}
_CANDIDATES_KEYS = {"per_mention": "neighbor_count", "min_score": "min_retrieval_score", "within": "scope"}
_BRIDGES_KEYS = {"sentences": "sentence_count", "choice": "selection_method", "source": "candidate_scope"}
_TOKEN_EMBEDDINGS_KEYS = {
    "window": "window_tokens",
    "depths": "layer_range",
    "attention_depths": "attention_layer_range",
}
_ANTECEDENTS_KEYS = {"nearest": "nearest_count", "similar": "similar_count", "reach": "max_mention_distance"}

# Version 1 records no revision. This is that of its default encoder, FacebookAI/roberta-base.
_REVISIONS_BY_WEIGHTS_HASH = {
    "cc7280c9c952c8e5756a07e9039c38e4d8cf52ec6bad635a947f0875f2561d15": "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
}

# A default is the value that a model whose manifest lacks the key was trained with.
_CANDIDATES_DEFAULTS = {"within": "topic", "min_logit": -5, "check_conflicts": False}
_JOINT_DEFAULTS = {"bridge_share": 0.125, "merge_threshold": None}
_BRIDGES_DEFAULTS = {
    "sentences": 2,
    "choice": "coherence",
    "source": "topic",
    "max_overlap": 1,
    "seed": 0,
    "summarizer": "google-t5/t5-small",  # never loaded: version 1 has no selection method `summary`
}


def get_stored_file_name(file_name: str, format_version: int) -> str:
    """Return the name under which a model directory of `format_version` stores the current `file_name`."""
    return _get_old_name(file_name, _MODEL_FILE_NAMES) if format_version == 1 else file_name


def migrate_model_json(file_name: str, content: JsonObject, format_version: int) -> JsonObject:
    """Return the `content` of a JSON file of a model directory in the current format.

    Args:
        file_name: The file's current name: model.json, clustering.json or entities.json.
        content: The parsed file.
        format_version: The version in the directory's manifest. Only version 1 is converted.

    Raises:
        KeyError: If `content` lacks a key that every file of version 1 has.
        TypeError: If a section of `content` is no object.
    """
    if format_version != 1:
        return content
    migrate = {
        "model.json": _migrate_event_manifest,
        "clustering.json": _migrate_clustering_params,
        "entities.json": _migrate_entity_manifest,
    }[file_name]
    return migrate(content)


def _migrate_event_manifest(manifest: JsonObject) -> JsonObject:
    settings = manifest["settings"]
    candidates = _CANDIDATES_DEFAULTS | settings["candidates"]
    conflicts = {"enabled": candidates.pop("check_conflicts")}
    joint = _JOINT_DEFAULTS | settings["joint"]  # its other keys only concern training

    fingerprints = {settings["encoder"]["name"]: manifest["encoder_fingerprint"]}
    backbone_name = None
    if backbone_fingerprint := manifest.get("joint_encoder_fingerprint"):
        backbone_name = joint["encoder"]
        fingerprints[backbone_name] = backbone_fingerprint

    return {
        "format_version": FORMAT_VERSION,
        "settings": {
            "encoder": _rename_keys(settings["encoder"], _ENCODER_KEYS),
            "subtopics": settings["subtopics"],
            "embeddings": _rename_keys(settings["vectors"], _EMBEDDINGS_KEYS),
            "candidates": _rename_keys(candidates, _CANDIDATES_KEYS),
            "conflicts": conflicts,
            "bridges": _rename_keys(_BRIDGES_DEFAULTS | settings["bridges"], _BRIDGES_KEYS),
            "passages": {
                "context": joint["context"],
                "max_tokens": joint["max_tokens"],
                "bridge_fraction": joint["bridge_share"],
            },
            "pair_selection": {
                "min_coarse_probability": joint["min_cheap"],
                "merge_threshold": joint["merge_threshold"],
                "token_budget_ratio": joint["budget"],
                "min_token_budget": joint["min_budget"],
            },
            "cross_encoder_backbone": backbone_name,
        },
        "encoder_fingerprints": _migrate_fingerprints(fingerprints),
        "sha256": _rename_keys(manifest["sha256"], _WEIGHT_NAMES),
    }


def _migrate_clustering_params(presets: JsonObject) -> JsonObject:
    """Only the block `default` of `presets` is read. Release 0.2.0 also wrote a block `fast`."""
    return _CLUSTERING_DEFAULTS | _rename_keys(presets["default"], _CLUSTERING_KEYS)


def _migrate_entity_manifest(manifest: JsonObject) -> JsonObject:
    settings = manifest["settings"]
    clustering = {**settings["chains"]}
    if clustering["method"] == "whole-chain":
        clustering["method"] = "cluster-ranking"
    new_settings = {
        "encoder": _rename_keys(settings["encoder"], _ENCODER_KEYS),
        "token_embeddings": _rename_keys(settings["tokens"], _TOKEN_EMBEDDINGS_KEYS),
        "mention_types": settings["mention_types"],
        "antecedents": _rename_keys(settings["antecedents"], _ANTECEDENTS_KEYS),
        "clustering": clustering,
    }
    fingerprints = _migrate_fingerprints(manifest["encoder_fingerprints"])
    return manifest | {"format_version": FORMAT_VERSION, "settings": new_settings, "encoder_fingerprints": fingerprints}


def _migrate_fingerprints(weights_hashes: JsonObject) -> JsonObject:
    """A fingerprint of version 1 is only the hash of the weights and the vocabulary, so no config value is checked."""
    return {
        name: {"revision": _REVISIONS_BY_WEIGHTS_HASH.get(weights_hash), "weights_hash": weights_hash, "config": {}}
        for name, weights_hash in _rename_keys(weights_hashes, {}).items()
    }
