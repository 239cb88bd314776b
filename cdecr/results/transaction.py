"""Locking of a result directory, and the replacement of its files as a whole or not at all.

A commit first links the previous files into a backup directory. It then replaces the manifest by one that has
`finished=false` and names that directory, moves the new files in, and ends with the final manifest. Whoever next takes
the lock and finds an unfinished manifest restores the backup, by renames that need no disk space.
"""

import logging
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock, Timeout

from cdecr.errors import CdecrError
from cdecr.io.result_manifest import MANIFEST_NAME, ResultManifest, read_manifest
from cdecr.runtime.files import find_existing_directory, sync_to_disk, wrap_write_errors
from cdecr.runtime.hashing import compute_file_hash
from cdecr.runtime.permissions import copy_permissions, restrict_permissions

logger = logging.getLogger(__name__)

LOCK_NAME = ".cdecr-result.lock"
STAGING_PREFIX = ".cdecr-partial-"

_LOCKED_STAGING_PREFIX = f"{STAGING_PREFIX}result-"  # only the holder of the lock has such a directory
_STAGING_EXPIRY_SECONDS = 3600  # any other staging directory of this age belongs to a process that was killed
_BACKUP_NAME = ".backup"


@contextmanager
def lock_result_directory(directory: Path) -> Iterator[None]:
    """Create `directory`, wait for its exclusive lock, and roll back a commit that was interrupted.

    The lock is reentrant within a thread, and the operating system releases that of a killed process.

    Raises:
        CdecrError: `directory` is not writable.
    """
    with ExitStack() as stack:
        with wrap_write_errors(directory):
            find_existing_directory(directory)
            directory.mkdir(parents=True, exist_ok=True)
            write_bits = directory.stat().st_mode & 0o022 | 0o200  # whoever may write to the directory may lock it
            lock = FileLock(directory.resolve() / LOCK_NAME, mode=write_bits | write_bits << 1, is_singleton=True)
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except Timeout:
                logger.warning("Waiting for another process that writes to %s.", directory)
                stack.enter_context(lock.acquire())
            if lock.lock_counter == 1 and _roll_back(directory):
                logger.warning("A run was interrupted while it wrote to %s. The earlier result is restored.", directory)
        yield


def recover_result_directory(directory: Path) -> None:
    """If a commit to `directory` is unfinished, wait for it or roll it back. Otherwise nothing is locked or written."""
    if read_manifest(directory).staging_name is not None:
        with lock_result_directory(directory):
            pass


def read_consistently[Value](directory: Path, read_files: Callable[[], Value]) -> Value:
    """Return `read_files()` for one committed state of `directory`.

    The lock is taken only if a commit overlaps the call. So a reader needs no write permission, and does not wait
    while another process computes its result.
    """
    version = _get_manifest_version(directory)
    if read_manifest(directory).staging_name is None:
        try:
            value = read_files()
        except CdecrError:
            if _get_manifest_version(directory) == version:
                raise
        else:
            if _get_manifest_version(directory) == version:
                return value
    with lock_result_directory(directory):
        return read_files()


@contextmanager
def create_staging_directory(directory: Path) -> Iterator[Path]:
    """Yield a private subdirectory of the locked `directory`. At the end, an unfinished commit is rolled back."""
    try:
        yield Path(mkdtemp(prefix=_LOCKED_STAGING_PREFIX, dir=directory))
    finally:
        with suppress(OSError):  # the backup then stays, and the next holder of the lock tries again
            _roll_back(directory)


def commit_files(
    relative_paths: Sequence[str], staging_directory: Path, directory: Path, highest_id_numbers: Mapping[str, int]
) -> None:
    """Move `relative_paths` from `staging_directory` to `directory`, and delete the rest of its previous result.

    `highest_id_numbers` is recorded in the manifest. Call this within `create_staging_directory`.
    """
    previous_manifest = read_manifest(directory)
    new_hashes = {path: [compute_file_hash(staging_directory / path)] for path in relative_paths}
    obsolete_paths = [
        path
        for path in previous_manifest.files
        if path not in new_hashes and previous_manifest.is_unmodified(directory, path)
    ]
    affected_paths = [*relative_paths, *obsolete_paths]
    all_hashes = {path: new_hashes.get(path, []) + previous_manifest.files.get(path, []) for path in affected_paths}
    final_manifest = ResultManifest(files=new_hashes, highest_id_numbers=dict(highest_id_numbers))
    pending_manifest = final_manifest.model_copy(
        update={"files": all_hashes, "finished": False, "staging_name": staging_directory.name}
    )

    pending_manifest_path = staging_directory / ".pending-manifest"
    pending_manifest_path.write_bytes(pending_manifest.model_dump_json().encode())
    final_manifest_path = staging_directory / ".final-manifest"
    final_manifest_path.write_bytes(final_manifest.model_dump_json(indent=2, exclude_none=True).encode())
    target_paths = {staging_directory / path: directory / path for path in relative_paths}
    target_paths |= dict.fromkeys([pending_manifest_path, final_manifest_path], directory / MANIFEST_NAME)
    _create_backups([*affected_paths, MANIFEST_NAME], directory, staging_directory / _BACKUP_NAME)
    sync_to_disk([*staging_directory.rglob("*"), staging_directory, directory])
    _prepare_targets(target_paths, [directory / path for path in (*previous_manifest.files, MANIFEST_NAME)])

    pending_manifest_path.replace(directory / MANIFEST_NAME)
    sync_to_disk([directory])
    for path in relative_paths:
        (staging_directory / path).replace(directory / path)
    for path in obsolete_paths:
        (directory / path).unlink()
    sync_to_disk({(directory / path).parent for path in affected_paths})
    final_manifest_path.replace(directory / MANIFEST_NAME)
    sync_to_disk([directory])


def _get_manifest_version(directory: Path) -> tuple[int, int] | None:
    """Return a value that changes with each commit to `directory`, also one that is rolled back."""
    try:
        status = (directory / MANIFEST_NAME).stat()
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns


def _prepare_targets(target_paths: Mapping[Path, Path], previous_paths: Iterable[Path]) -> None:
    """Set the permissions of the staged files, which their private directory hides, and create missing directories.

    Args:
        target_paths: The final path of each staged file.
        previous_paths: The files of the previous result, which limit the permissions of new files and directories.
    """
    previous_statuses = [path.stat() for path in previous_paths if path.is_file()]
    distinct_statuses = {(status.st_mode, status.st_gid): status for status in previous_statuses}.values()
    for staged_path, target_path in target_paths.items():
        if not target_path.parent.is_dir():
            target_path.parent.mkdir()
            restrict_permissions(distinct_statuses, target_path.parent)
        if target_path.is_file():
            copy_permissions(target_path.stat(), staged_path)
        else:
            restrict_permissions(distinct_statuses, staged_path)


def _create_backups(relative_paths: Iterable[str], directory: Path, backup_directory: Path) -> None:
    """Link or copy those of `relative_paths` that exist in `directory` to `backup_directory`."""
    for relative_path in relative_paths:
        path = directory / relative_path
        backup_path = backup_directory / relative_path
        backup_path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            try:
                backup_path.hardlink_to(path)
            except OSError:  # a file system without hard links
                shutil.copy2(path, backup_path)


def _roll_back(directory: Path) -> bool:
    """Undo an unfinished commit to the locked `directory`, and then delete the staging directories that are unused.

    Returns:
        Whether a commit was undone. If this function is interrupted, a second call completes it.
    """
    manifest = read_manifest(directory)
    is_restored = manifest.staging_name is not None and _restore_backups(
        manifest, directory / manifest.staging_name / _BACKUP_NAME, directory
    )
    for staging_directory in directory.glob(f"{STAGING_PREFIX}*"):
        with suppress(FileNotFoundError):  # a process that needs no lock has deleted its own
            is_expired = staging_directory.stat().st_mtime < time.time() - _STAGING_EXPIRY_SECONDS
            if is_expired or staging_directory.name.startswith(_LOCKED_STAGING_PREFIX):
                shutil.rmtree(staging_directory, ignore_errors=True)
    return is_restored


def _restore_backups(pending_manifest: ResultManifest, backup_directory: Path, directory: Path) -> bool:
    """Restore the files of `pending_manifest`, except those edited since. Return False if the backup was deleted."""
    try:
        backup_directory.stat()  # unlike `exists`, this raises an error for the private directory of another user
    except FileNotFoundError:
        return False
    previous_manifest = read_manifest(backup_directory)
    for name in pending_manifest.files:
        path = directory / name
        is_from_commit = not path.exists() or pending_manifest.is_unmodified(directory, name)
        if is_from_commit and not previous_manifest.is_unmodified(directory, name):
            _restore_file(backup_directory / name, path)
    sync_to_disk({(directory / name).parent for name in pending_manifest.files})
    _restore_file(backup_directory / MANIFEST_NAME, directory / MANIFEST_NAME)
    sync_to_disk([directory])
    return True


def _restore_file(backup_path: Path, path: Path) -> None:
    """A file without a backup did not exist before the commit."""
    path.parent.mkdir(exist_ok=True)
    if backup_path.exists():
        backup_path.replace(path)
    else:
        path.unlink(missing_ok=True)
