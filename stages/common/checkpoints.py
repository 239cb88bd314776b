"""The checkpoints from which a long training stage resumes after it was killed."""

from collections.abc import Iterator
from contextlib import contextmanager

from cdecr.nn.checkpoint import Checkpoint
from cdecr.nn.encoder import TransformerEncoder
from cdecr.runtime.hashing import compute_file_hash, compute_hash
from stages.common.context import StageContext
from stages.common.locations import get_config_path


@contextmanager
def open_checkpoint(
    context: StageContext, stage_name: str, split: str, encoder: TransformerEncoder
) -> Iterator[Checkpoint]:
    """Yield the checkpoint of `stage_name`, and delete it if the block completes.

    It is valid while the stage's fingerprint, `encoder` and the tables of `split` are unchanged.
    """
    input_paths = [get_config_path(context.name, stage_name), *context.list_table_paths(split)]
    key = compute_hash(encoder.compute_fingerprint(), *map(compute_file_hash, input_paths))
    checkpoint = Checkpoint(context.directory / f"{stage_name}.checkpoint.safetensors", key)
    yield checkpoint
    checkpoint.path.unlink(missing_ok=True)
