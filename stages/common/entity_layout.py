"""Where a run of events stores the tables of `entity_annotations`."""

from cdecr.data.document import SPLITS
from cdecr.data.run_layout import RunLayout
from cdecr.runtime.files import write_text
from stages.common.context import StageContext

GUM_SPLITS = {"train": "gum-train", "dev": "gum-dev"}  # by the split that they supplement
ENTITY_SPLITS = (*SPLITS, *GUM_SPLITS.values())
NO_ANNOTATIONS = "entity_annotations.source is null, so the model finds no entities."


def open_entity_layout(context: StageContext) -> RunLayout:
    """Return the layout of the directory `entities` of `context`."""
    return RunLayout(context.directory / "entities")


def list_entity_splits(context: StageContext) -> list[str]:
    """Return the splits that `ingest_entity_annotations` wrote."""
    return list(filter(open_entity_layout(context).has_collection, ENTITY_SPLITS))


def skip_without_annotations(context: StageContext, *output_directories: str) -> bool:
    """Return whether `context` has no entity annotations, and if so record that in each of `output_directories`."""
    if context.params.entity_annotations.source is not None:
        return False
    for directory in output_directories:
        write_text(context.directory / directory / "disabled.txt", f"{NO_ANNOTATIONS}\n")
    return True
