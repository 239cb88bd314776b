"""One frozen class for each section of params.yaml, which holds the values and explains them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

DEVICE_PATTERN = r"^(auto|cpu|cuda(:(0|[1-9][0-9]?))?|mps)$"

Fraction = Annotated[float, Field(ge=0, le=1)]
LayerRange = tuple[Fraction, Fraction]  # fractions of the encoder's depth: 0 is the embeddings and 1 the top layer
ClusteringMethod = Literal["average", "best-first"]
EntityClusteringMethod = Literal["cluster-ranking", "best-first"]


class Section(BaseModel, frozen=True, extra="forbid", ser_json_inf_nan="strings"):
    pass


class TrainingConfig(Section, frozen=True):
    epochs: PositiveInt
    learning_rate: PositiveFloat
    dropout: Fraction
    seed: NonNegativeInt


class EncoderConfig(Section, frozen=True):
    name: str
    device: Annotated[str, Field(pattern=DEVICE_PATTERN)]
    precision: Literal["auto", "float32", "bfloat16"]
    window_tokens: Annotated[int, Field(ge=8)]
    discourse_layer_range: LayerRange


class SegmenterConfig(TrainingConfig, frozen=True):
    hidden_size: PositiveInt


class ParserConfig(TrainingConfig, frozen=True):
    hidden_size: Annotated[int, Field(ge=4, multiple_of=2)]
    dynamic_oracle: bool


class SubtopicsConfig(Section, frozen=True):
    threshold: Fraction
    split_threshold: Fraction
    half_life_days: PositiveFloat
    max_documents: Annotated[int, Field(ge=2)]


class DetectorConfig(TrainingConfig, frozen=True):
    hidden_size: PositiveInt


class TriggerDetectorConfig(DetectorConfig, frozen=True):
    pretrained: str | None
    enabled: bool


class MentionEncoderConfig(TrainingConfig, frozen=True):
    enabled: bool
    lora_layer_range: LayerRange
    lora_rank: PositiveInt
    embedding_size: PositiveInt
    window_tokens: Annotated[int, Field(ge=16)]
    batch_tokens: PositiveInt
    token_mask_probability: Fraction
    cluster_size_exponent: Fraction
    unlabeled_weight: Fraction
    contrastive_weight: NonNegativeFloat
    context_fraction: Fraction
    holdout_fraction: Annotated[float, Field(gt=0, lt=1)]


class StateRegressorConfig(Section, frozen=True):
    enabled: bool
    character_count: PositiveInt
    l2_penalty: PositiveFloat
    seed: NonNegativeInt


class EmbeddingsConfig(Section, frozen=True):
    trigger_layer_fractions: tuple[Fraction, Fraction]
    sentence_layer_fraction: Fraction


class CandidatesConfig(Section, frozen=True):
    neighbor_count: PositiveInt
    min_logit: float
    scope: Literal["topic", "subtopic"]
    min_retrieval_score: float
    max_term_mentions: NonNegativeInt


class CoarseScorerConfig(TrainingConfig, frozen=True):
    hidden_size: PositiveInt
    projection_size: NonNegativeInt
    cluster_size_exponent: Fraction
    generic_threshold: Fraction


class ConflictsConfig(Section, frozen=True):
    enabled: bool


class PassagesConfig(Section, frozen=True):
    context: Literal["event-sentences", "whole"]
    max_tokens: Annotated[int, Field(ge=32)]
    bridge_fraction: Annotated[float, Field(ge=0, le=0.5)]


class PairSelectionConfig(Section, frozen=True):
    min_coarse_probability: Fraction
    merge_threshold: Fraction | None
    token_budget_ratio: NonNegativeFloat
    min_token_budget: NonNegativeInt


class CoherenceConfig(TrainingConfig, frozen=True):
    hidden_size: PositiveInt
    order_length: Annotated[int, Field(ge=2)]
    margin: PositiveFloat
    instances: Literal["event-related", "all"]


class BridgesConfig(Section, frozen=True):
    sentence_count: Annotated[int, Field(ge=0, le=4)]
    selection_method: Literal["coherence", "random", "summary"]
    candidate_scope: Literal["topic", "subtopic"]
    max_overlap: Fraction
    max_candidates: Annotated[int, Field(ge=2)]
    min_words: NonNegativeInt
    max_characters: PositiveInt
    summarizer: str
    seed: NonNegativeInt


class CrossEncoderConfig(TrainingConfig, frozen=True):
    encoder: str | None
    pretrained: str | None
    use_trees: bool
    use_tree_distances: bool
    head: Literal["symmetric", "concatenation"]
    pair_sampling: Literal["none", "lemma"]
    lora_layer_range: LayerRange
    lora_rank: PositiveInt
    token_mask_probability: Fraction
    cluster_size_exponent: Fraction
    event_type_loss_weight: NonNegativeFloat
    entity_loss_weight: NonNegativeFloat
    max_mention_repeats: PositiveFloat
    max_training_tokens: PositiveInt


class LinkageConfig(Section, frozen=True):
    """The clustering params that the grid search does not vary."""

    embedding_weight: Fraction
    subtopic_penalty: NonNegativeFloat
    detected_penalty: NonNegativeFloat
    unscored_weight: Fraction
    cross_encoder_pair_weight: PositiveFloat
    detected_size_exponent: Fraction


class ClusteringConfig(LinkageConfig, frozen=True):
    methods: Annotated[list[ClusteringMethod], Field(min_length=1)]
    coarse_weights: Annotated[list[Fraction], Field(min_length=1)]
    min_threshold: Annotated[float, Field(ge=0, lt=1)]
    threshold_step: Annotated[float, Field(ge=0.001, le=0.5)]


class ClusteringParams(LinkageConfig, frozen=True):
    """One point of the grid that a `ClusteringConfig` defines."""

    method: ClusteringMethod
    coarse_weight: Fraction
    threshold: Fraction
    # The calibration of `confidence`, in logits. The defaults, which the grid search keeps, are the identity.
    linked_slope: PositiveFloat = 1.0
    linked_intercept: float = 0.0
    singleton_slope: PositiveFloat = 1.0
    singleton_intercept: float = 0.0


class LemmaBaselineConfig(Section, frozen=True):
    thresholds: Annotated[list[Fraction], Field(min_length=1)]


class TokenEmbeddingsConfig(Section, frozen=True):
    encoder: str
    window_tokens: Annotated[int, Field(ge=32)]
    layer_range: LayerRange
    attention_layer_range: LayerRange


class MentionTypesConfig(Section, frozen=True):
    model: str | None


class AntecedentsConfig(Section, frozen=True):
    nearest_count: PositiveInt
    similar_count: NonNegativeInt
    max_mention_distance: PositiveInt


class EntityTreesConfig(Section, frozen=True):
    fold_count: Annotated[int, Field(ge=2)] | None


class RankerConfig(TrainingConfig, frozen=True):
    trees: Literal["predicted", "gold", "none"]
    use_types: bool
    use_sentence_distance: bool
    use_handcrafted_features: bool
    projection_size: PositiveInt
    lstm_hidden_size: NonNegativeInt
    feature_embedding_size: PositiveInt
    hidden_size: PositiveInt
    ensemble_size: PositiveInt
    early_stopping_epochs: PositiveInt


class EntityAnnotationsConfig(Section, frozen=True):
    format: Literal["jsonl", "ecb"]
    source: str | None
    gum_source: str | None
    gum_genres: Annotated[list[str], Field(min_length=1)]


class ArgumentScorerConfig(DetectorConfig, frozen=True):
    source: str | None
    min_probability: Fraction


class EntityClusteringConfig(Section, frozen=True):
    methods: Annotated[list[EntityClusteringMethod], Field(min_length=1)]
    thresholds: Annotated[list[float], Field(min_length=1)]
    singletons: Annotated[list[bool], Field(min_length=1)]


class EntityClusteringParams(Section, frozen=True):
    """One point of the grid that an `EntityClusteringConfig` defines."""

    method: EntityClusteringMethod
    threshold: float
    singletons: bool
