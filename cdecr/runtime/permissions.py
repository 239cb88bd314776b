"""Carrying the permissions of files over to the files that replace them."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def copy_permissions(source_status: os.stat_result, path: Path) -> None:
    """Give `path` the mode of `source_status`, and its owner and group where the process may set them.

    If the group cannot be set, the group that `path` has instead gets no permissions.
    """
    mode = source_status.st_mode & 0o777
    status = path.stat()
    if status.st_gid != source_status.st_gid:
        try:
            os.chown(path, -1, source_status.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG
    _set_mode(path, mode)
    if status.st_uid != source_status.st_uid:
        with suppress(OSError):  # only root may
            os.chown(path, source_status.st_uid, -1)


def restrict_permissions(source_statuses: Iterable[os.stat_result], path: Path) -> None:
    """Remove each permission of the group and of others from `path` that any of the files `source_statuses` lacks.

    For a directory `path`, the permission to search follows the files' permission to read.
    """
    status = path.stat()
    mode = stat.S_IMODE(status.st_mode)
    for source_status in source_statuses:
        allowed_bits = source_status.st_mode
        if stat.S_ISDIR(status.st_mode):
            allowed_bits |= (allowed_bits & 0o444) >> 2
        if source_status.st_gid != status.st_gid:  # the members of the new group count as others
            allowed_bits &= ~stat.S_IRWXG | (allowed_bits & stat.S_IRWXO) << 3
        mode &= allowed_bits | ~(stat.S_IRWXG | stat.S_IRWXO)
    _set_mode(path, mode)


def _set_mode(path: Path, mode: int) -> None:
    """A file system without modes gives all files the same one, and may refuse any `chmod`."""
    if stat.S_IMODE(path.stat().st_mode) != mode:
        path.chmod(mode)
