"""What every stage receives: the params and the files of its corpus."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Self

from cdecr.data.run_layout import DETECTED_SPLIT, RunLayout
from cdecr.errors import ConfigError
from cdecr.runtime.files import read_text, write_text
from stages.common.locations import METRICS_DIRECTORY, RUN_DIRECTORY, get_config_path, list_stages
from stages.common.params import CorpusParams

SCORED_SPLITS = ("dev", "test")
ENCODER_TRAIN_SPLIT = "encoder-train"  # the training documents of the mention encoder
ENTITY_SPLIT = "all"  # the one collection of a corpus of entities, which its folds divide
TREEBANK_WEIGHTS = ("segmenter", "parser")


@dataclass(frozen=True)
class StageContext(RunLayout):
    """The run of the entry `name`.

    Write `context.params.SECTION` or `context.params.SECTION.KEY` in a stage: `configure` finds these expressions, and
    the stage reruns when their values change.
    """

    name: str
    params: CorpusParams

    @classmethod
    def from_name(cls, name: str) -> Self:
        """Return the context of the entry `name`, with the params that `configure` wrote for it."""
        path = get_config_path(name, "params")
        if not path.exists():
            raise ConfigError(f"{path} does not exist. Run make repro CORPUS={name}.")
        return cls(RUN_DIRECTORY / name, name, CorpusParams.model_validate_json(read_text(path)))

    @property
    def metrics_path(self) -> Path:
        return METRICS_DIRECTORY / f"{self.name}.json"

    @property
    def resolved_splits(self) -> tuple[str, ...]:
        """The splits whose mentions are clustered."""
        return (*SCORED_SPLITS, DETECTED_SPLIT) if self.has_collection(DETECTED_SPLIT) else SCORED_SPLITS

    @property
    def all_splits(self) -> tuple[str, ...]:
        return "train", *self.resolved_splits


def open_treebank(context: StageContext) -> StageContext:
    """Return the context of the treebank of `context`."""
    return StageContext.from_name(str(context.params.treebank))


def write_disabled_marker(context: StageContext, module_name: str, cause: str) -> None:
    """Record in the output directory of `module_name` why it has no weights. DVC warns about an empty directory."""
    write_text(context.get_weights_path(module_name).with_name("disabled.txt"), f"{cause}\n")


def run_stage(stage_name: str, corpus_name: str) -> None:
    """Run the stage `stage_name` on the configured entry `corpus_name`."""
    context = StageContext.from_name(corpus_name)
    modules = list_stages(context.params.kind)
    if stage_name not in modules:
        raise ConfigError(f"{corpus_name} has no stage {stage_name}. Choose one of {', '.join(modules)}.")
    import_module(modules[stage_name]).main(context)
