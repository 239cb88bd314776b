"""A trained entity model and its directory. It has a segmenter and a parser only if its ranker uses trees."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cdecr import config
from cdecr.inference.model_directory import (
    PRETRAINED_DIRECTORY,
    Manifest,
    ModelReader,
    compute_encoder_fingerprints,
    copy_weights,
    write_model_json,
)
from cdecr.migrations import FORMAT_VERSION
from cdecr.models.discourse.parser import Parser
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.models.entities.features.mention_types import NamedEntityTagger
from cdecr.models.entities.ranker.model import MentionRanker
from cdecr.nn.encoder import TransformerEncoder

MANIFEST_NAME = "entities.json"
PRETRAINED_ENTITY_DIRECTORY = PRETRAINED_DIRECTORY / "entities"

_DISCOURSE_WEIGHTS = ("segmenter", "parser")


class EntitySettings(config.Section, frozen=True):
    """The sections of params.yaml that inference reads, and the clustering params that the grid search selected."""

    encoder: config.EncoderConfig
    token_embeddings: config.TokenEmbeddingsConfig
    mention_types: config.MentionTypesConfig
    antecedents: config.AntecedentsConfig
    clustering: config.EntityClusteringParams


@dataclass(frozen=True)
class EntityModel:
    """The loaded modules of an entity model.

    Attributes:
        encoder: The encoder of the token embeddings.
        ner_tagger: None if the ranker uses no mention types.
        discourse_modules: The parser's encoder, the segmenter and the parser, or None if the ranker uses no trees.
    """

    settings: EntitySettings
    encoder: TransformerEncoder
    ranker: MentionRanker
    ner_tagger: NamedEntityTagger | None
    discourse_modules: tuple[TransformerEncoder, Segmenter, Parser] | None


def write_entity_model(directory: Path, weight_paths: Mapping[str, Path], settings: EntitySettings) -> None:
    """Write a model directory that `read_entity_model` loads.

    Args:
        directory: The output directory.
        weight_paths: The files of `ranker`, `segmenter` and `parser`. A ranker without trees needs only the first.
        settings: Stored in the manifest.
    """
    uses_trees = MentionRanker.load(weight_paths["ranker"]).config.trees != "none"
    weight_names = ["ranker", *_DISCOURSE_WEIGHTS] if uses_trees else ["ranker"]
    manifest = Manifest[EntitySettings](
        format_version=FORMAT_VERSION,
        settings=settings,
        encoder_fingerprints=compute_encoder_fingerprints(settings.encoder, _list_encoder_names(settings, uses_trees)),
        sha256=copy_weights({name: weight_paths[name] for name in weight_names}, directory),
    )
    write_model_json(directory / MANIFEST_NAME, manifest)


def read_entity_model(
    directory: Path, encoder_overrides: Mapping[str, str] | None = None, device: str = "auto"
) -> EntityModel:
    """Load the model in `directory`, and verify every file and encoder against its manifest.

    Args:
        directory: A model directory of any readable format version.
        encoder_overrides: For some encoder names, the directory or Hugging Face name of a copy to load instead.
        device: The device of the encoders, as for `Resolver.load`.

    Raises:
        ModelError: If a file is missing or corrupt, or an encoder differs.
    """
    reader = ModelReader.from_manifest(directory / MANIFEST_NAME)
    manifest = reader.read_json(Manifest[EntitySettings], MANIFEST_NAME)
    settings = manifest.settings
    ranker = MentionRanker.load(reader.verify_weights(["ranker"], manifest.sha256)["ranker"])
    uses_trees = ranker.config.trees != "none"
    encoder_names = _list_encoder_names(settings, uses_trees)
    encoders = reader.load_encoders(
        settings.encoder, encoder_names, manifest.encoder_fingerprints, encoder_overrides or {}, device
    )
    token_encoder = encoders[settings.token_embeddings.encoder]

    ner_tagger = None
    if ranker.config.use_types and settings.mention_types.model:
        ner_tagger = NamedEntityTagger(settings.mention_types.model, token_encoder.config)

    discourse_modules = None
    if uses_trees:
        paths = reader.verify_weights(_DISCOURSE_WEIGHTS, manifest.sha256)
        segmenter = Segmenter.load(paths["segmenter"])
        parser = Parser.load(paths["parser"])
        discourse_modules = (encoders[settings.encoder.name], segmenter, parser)
    return EntityModel(settings, token_encoder, ranker, ner_tagger, discourse_modules)


def _list_encoder_names(settings: EntitySettings, uses_trees: bool) -> list[str]:
    names = [settings.token_embeddings.encoder]
    if uses_trees:
        names.append(settings.encoder.name)
    return names
