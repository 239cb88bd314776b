import os
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import save_file

from cdecr.runtime.files import open_atomic_path
from cdecr.runtime.permissions import copy_permissions, restrict_permissions


def get_mode(path):
    return path.stat().st_mode & 0o777


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "file"
    path.touch()
    return path


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o400], ids=oct)
@pytest.mark.parametrize(
    "write_file",
    [lambda path: path.write_text("New"), lambda path: save_file({"weight": torch.zeros(1)}, path)],
    ids=["text", "safetensors"],
)
def test_atomic_write_is_private_and_keeps_mode(path, mode, write_file):
    path.chmod(mode)
    with open_atomic_path(path) as temporary_path:
        write_file(temporary_path)
        assert get_mode(temporary_path) == 0o600
    assert get_mode(path) == mode
    assert path.stat().st_size > 0


def test_new_file_has_default_mode(path):
    new_path = path.with_name("new")
    with open_atomic_path(new_path) as temporary_path:
        temporary_path.write_text("New")
    assert get_mode(new_path) == get_mode(path)


def test_other_group_gets_no_permissions(path, monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", raise_permission_error)
    status = SimpleNamespace(st_mode=0o640, st_uid=path.stat().st_uid, st_gid=path.stat().st_gid + 1)
    copy_permissions(status, path)
    assert get_mode(path) == 0o600
    path.chmod(0o644)
    restrict_permissions([status], path)
    assert get_mode(path) == 0o600
