"""Find the candidate pairs whose dates, names, numbers or polarity conflict."""

from cdecr.data import schemas
from cdecr.models.events.conflicts.table import build_conflict_table
from stages.common.context import StageContext


def main(context: StageContext) -> None:
    for split in context.resolved_splits:
        pairs = context.read_table(schemas.COARSE_SCORES, split)
        conflicts = build_conflict_table(context.read_collection(split), pairs, context.params.conflicts)
        context.write_table(schemas.CONFLICTS, split, conflicts)
