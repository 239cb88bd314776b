"""Reading and validating variants.yaml."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, PositiveInt, ValidationError

from cdecr.config import Section
from cdecr.errors import ConfigError, format_validation_error
from cdecr.runtime.files import read_text
from stages.common.params import CorpusParams, merge_overrides

VARIANTS_PATH = Path("benchmarks/ablations/variants.yaml")

Overrides = dict[str, dict[str, Any]]  # values by section and key


class Variant(Section, frozen=True):
    seed_count: PositiveInt = 1
    overrides: Overrides = Field(default_factory=dict)


class Ablations(Section, frozen=True):
    base_overrides: Overrides
    variants: dict[str, Variant] = Field(min_length=1)

    def build_overrides(self, variant_name: str, seed: int) -> Overrides:
        """Return all overrides of one experiment. `seed` is that of the cross-encoder and of random bridges."""
        overrides = merge_overrides(self.base_overrides, self.variants[variant_name].overrides)
        overrides = merge_overrides(overrides, {"cross_encoder": {"seed": seed}})
        # Other bridges do not depend on the seed, and so are selected once.
        if overrides.get("bridges", {}).get("selection_method") == "random":
            overrides = merge_overrides(overrides, {"bridges": {"seed": seed}})
        return overrides


def read_ablations(params: CorpusParams) -> Ablations:
    """Return the variants, after checking that each gives valid params on top of `params`."""
    location = ""
    try:
        ablations = Ablations.model_validate(yaml.safe_load(read_text(VARIANTS_PATH)))
        for name in ablations.variants:
            location = f", for variants.{name}"
            CorpusParams.model_validate(merge_overrides(params.model_dump(), ablations.build_overrides(name, 0)))
    except yaml.YAMLError as error:
        raise ConfigError(f"{VARIANTS_PATH} is not valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        raise ConfigError(f"{VARIANTS_PATH}{location}: {format_validation_error(error)}.") from error
    return ablations
