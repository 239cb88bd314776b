"""A trained event model and its directory of safetensors and JSON files. The base encoder is stored elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from cdecr import config
from cdecr.errors import ModelError
from cdecr.inference.model_directory import (
    Manifest,
    ModelReader,
    compute_encoder_fingerprints,
    copy_weights,
    write_model_json,
)
from cdecr.migrations import FORMAT_VERSION
from cdecr.models.coherence.rgcn import CoherenceModel
from cdecr.models.discourse.parser import Parser
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.models.embedder import Embedder
from cdecr.models.entities.detection import EntityDetector
from cdecr.models.entities.linking.scorer import EntityLinker
from cdecr.models.entities.ranker.model import MentionRanker
from cdecr.models.events.arguments.model import ArgumentScorer
from cdecr.models.events.candidates.representations import EmbeddingScaler
from cdecr.models.events.coarse_scorer.model import CoarseScorer
from cdecr.models.events.cross_encoder.model import CrossEncoder
from cdecr.models.events.mention_encoder.model import MentionEncoder
from cdecr.models.state_regression import StateRegressor
from cdecr.models.trigger_detection import TriggerDetector
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.serialization import SerializableModule
from cdecr.runtime.hashing import compute_hash

MANIFEST_NAME = "model.json"
CLUSTERING_NAME = "clustering.json"
REQUIRED_WEIGHTS = ("segmenter", "parser", "embedding_scaler", "coherence", "coarse_scorer", "cross_encoder")
ENTITY_WEIGHTS = ("entity_detector", "entity_ranker", "entity_linker", "argument_scorer")
OPTIONAL_WEIGHTS = ("trigger_detector", "mention_encoder", "state_regressor", *ENTITY_WEIGHTS)


class EventSettings(config.Section, frozen=True):
    """The sections of params.yaml that inference reads.

    Attributes:
        cross_encoder_backbone: The param `cross_encoder.encoder`. None stands for `encoder.name`.
    """

    encoder: config.EncoderConfig
    subtopics: config.SubtopicsConfig
    embeddings: config.EmbeddingsConfig
    candidates: config.CandidatesConfig
    conflicts: config.ConflictsConfig
    bridges: config.BridgesConfig
    passages: config.PassagesConfig
    pair_selection: config.PairSelectionConfig
    cross_encoder_backbone: str | None

    @property
    def encoder_names(self) -> tuple[str, str]:
        """The names of the main encoder and of the cross-encoder's backbone, which may be equal."""
        return self.encoder.name, self.cross_encoder_backbone or self.encoder.name


@dataclass(frozen=True)
class EventModel:
    """The loaded modules of an event model. Without a `trigger_detector`, it needs input mentions."""

    settings: EventSettings
    clustering: config.ClusteringParams
    encoder: TransformerEncoder
    cross_encoder_backbone: TransformerEncoder
    segmenter: Segmenter
    parser: Parser
    trigger_detector: TriggerDetector | None
    embedding_scaler: EmbeddingScaler
    coherence: CoherenceModel
    coarse_scorer: CoarseScorer
    cross_encoder: CrossEncoder
    mention_encoder: MentionEncoder | None
    state_regressor: StateRegressor | None
    entity_detector: EntityDetector | None
    entity_ranker: MentionRanker | None
    entity_linker: EntityLinker | None
    argument_scorer: ArgumentScorer | None
    checksums: Mapping[str, str]  # of each weight file and of both encoders

    @property
    def embedder(self) -> Embedder:
        """The modules that `embed_collection` runs."""
        return Embedder(
            self.encoder,
            self.segmenter,
            self.settings.embeddings,
            self.trigger_detector,
            self.mention_encoder,
            self.state_regressor,
            self.entity_detector,
            self.entity_ranker,
            self.argument_scorer,
        )

    @property
    def links_entities(self) -> bool:
        """Whether the model detects entity mentions and links them across documents."""
        return self.entity_linker is not None

    def without_entities(self) -> EventModel:
        """Return the model without the modules of `ENTITY_WEIGHTS`, which has another `identity`."""
        checksums = {name: checksum for name, checksum in self.checksums.items() if name not in ENTITY_WEIGHTS}
        return replace(
            self,
            entity_detector=None,
            entity_ranker=None,
            entity_linker=None,
            argument_scorer=None,
            checksums=checksums,
        )

    @property
    def identity(self) -> tuple[object, ...]:
        """Every property of the model that its results depend on, for cache keys."""
        return self.settings, self.clustering, self.checksums, self.encoder.device.type, self.encoder.model.dtype


def write_event_model(
    directory: Path, weight_paths: Mapping[str, Path], settings: EventSettings, clustering: config.ClusteringParams
) -> None:
    """Write a model directory that `read_event_model` loads.

    Args:
        directory: The output directory.
        weight_paths: The file of each of `REQUIRED_WEIGHTS`, and of those `OPTIONAL_WEIGHTS` that were trained.
        settings: Stored in the manifest.
        clustering: The params that the grid search selected.
    """
    manifest = Manifest[EventSettings](
        format_version=FORMAT_VERSION,
        settings=settings,
        encoder_fingerprints=compute_encoder_fingerprints(settings.encoder, settings.encoder_names),
        sha256=copy_weights(weight_paths, directory),
    )
    write_model_json(directory / MANIFEST_NAME, manifest)
    write_model_json(directory / CLUSTERING_NAME, clustering)


def read_event_model(directory: Path, encoder_name: str | None = None, device: str = "auto") -> EventModel:
    """Load the model in `directory`, and verify every file and encoder against its manifest.

    Args:
        directory: A model directory of any readable format version.
        encoder_name: The directory or Hugging Face name of a copy of the main encoder, to load instead of it.
        device: The device of the encoders, as for `Resolver.load`.

    Raises:
        ModelError: If a file is missing or corrupt, an encoder differs, or the model uses summaries as bridges.
    """
    reader = ModelReader.from_manifest(directory / MANIFEST_NAME)
    manifest = reader.read_json(Manifest[EventSettings], MANIFEST_NAME)
    settings = manifest.settings
    if settings.bridges.selection_method == "summary":
        raise ModelError(
            f"{directory} was trained with bridges.selection_method 'summary', a baseline that only the pipeline "
            "runs. Train a model with 'coherence' or 'random' instead."
        )
    clustering = reader.read_json(config.ClusteringParams, CLUSTERING_NAME)
    optional_names = [name for name in OPTIONAL_WEIGHTS if name in manifest.sha256]
    paths = reader.verify_weights([*REQUIRED_WEIGHTS, *optional_names], manifest.sha256)

    main_name, backbone_name = settings.encoder_names
    fingerprints = manifest.encoder_fingerprints
    overrides = {main_name: encoder_name or main_name}
    encoders = reader.load_encoders(settings.encoder, settings.encoder_names, fingerprints, overrides, device)
    encoder_hashes = {name: compute_hash(encoder.fingerprint) for name, encoder in encoders.items()}

    def load_optional[Module: SerializableModule](module_class: type[Module], name: str) -> Module | None:
        return module_class.load(paths[name]) if name in paths else None

    return EventModel(
        settings=settings,
        clustering=clustering,
        encoder=encoders[main_name],
        cross_encoder_backbone=encoders[backbone_name],
        segmenter=Segmenter.load(paths["segmenter"]),
        parser=Parser.load(paths["parser"]),
        trigger_detector=load_optional(TriggerDetector, "trigger_detector"),
        embedding_scaler=EmbeddingScaler.load(paths["embedding_scaler"]),
        coherence=CoherenceModel.load(paths["coherence"]),
        coarse_scorer=CoarseScorer.load(paths["coarse_scorer"]),
        cross_encoder=CrossEncoder.load(paths["cross_encoder"]),
        mention_encoder=load_optional(MentionEncoder, "mention_encoder"),
        state_regressor=load_optional(StateRegressor, "state_regressor"),
        entity_detector=load_optional(EntityDetector, "entity_detector"),
        entity_ranker=load_optional(MentionRanker, "entity_ranker"),
        entity_linker=load_optional(EntityLinker, "entity_linker"),
        argument_scorer=load_optional(ArgumentScorer, "argument_scorer"),
        checksums=manifest.sha256 | {"encoder": encoder_hashes[main_name], "backbone": encoder_hashes[backbone_name]},
    )
