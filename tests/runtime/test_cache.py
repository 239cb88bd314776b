import errno
import os
from concurrent.futures import ThreadPoolExecutor
from string import ascii_lowercase

import numpy as np
import pytest

from cdecr.errors import ConfigError
from cdecr.runtime.cache import Cache


def fetch_and_get_misses(cache, keys):
    """Fetch one entry for each letter of `keys`, check its value, and return the letters that were computed."""
    missed_keys = []

    def compute_entries(indices):
        missed_keys.extend(keys[index] for index in indices)
        return ((index, {"codes": np.array([ord(keys[index])] * 100)}) for index in indices[::-1])

    entries = dict(cache.get_or_compute(keys, compute_entries))
    assert [entries[index]["codes"].tolist() for index in range(len(keys))] == [[ord(key)] * 100 for key in keys]
    return "".join(missed_keys)


def list_files(cache):
    return [path for path in cache.directory.rglob("*") if path.is_file()]


@pytest.fixture
def cache(tmp_path):
    return Cache.from_directory(tmp_path)


def test_only_missing_entries_are_computed(cache):
    assert [fetch_and_get_misses(cache, keys) for keys in ("ab", "bca", "abc")] == ["ab", "c", ""]


def test_cache_without_directory_stores_nothing():
    assert [fetch_and_get_misses(Cache(), "a") for _ in range(2)] == ["a", "a"]


def test_read_only_cache_is_read(cache, monkeypatch):
    def raise_erofs(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    fetch_and_get_misses(cache, "a")
    for function_name in ("utime", "mkdir", "open", "replace"):  # root ignores the modes of files
        monkeypatch.setattr(os, function_name, raise_erofs)
    assert [fetch_and_get_misses(cache, "ab") for _ in range(2)] == ["b", "b"]


def test_directory_is_private(cache):
    fetch_and_get_misses(cache, "a")
    assert cache.directory.stat().st_mode & 0o077 == 0


def test_keys_depend_on_namespace_and_software_version(cache, monkeypatch):
    namespaces = [cache.with_namespace(*dependencies) for dependencies in ([1], [2], [1, 2], [1])]
    assert [fetch_and_get_misses(namespace, "a") for namespace in namespaces] == ["a", "a", "a", ""]
    monkeypatch.setattr("cdecr.runtime.cache._compute_software_hash", lambda: "newer")
    assert fetch_and_get_misses(cache.with_namespace(1), "a") == "a"


def test_corrupt_entry_is_recomputed(cache):
    fetch_and_get_misses(cache, "a")
    [path] = list_files(cache)
    content = path.read_bytes()
    for offset in range(0, len(content), 7):
        truncated = content[:offset]
        flipped = content[:offset] + bytes([content[offset] ^ 0x55]) + content[offset + 1 :]
        for corrupt_content in (truncated, flipped):
            path.write_bytes(corrupt_content)
            fetch_and_get_misses(cache, "a")
    path.write_bytes(content[:-30])
    assert [fetch_and_get_misses(cache, "a") for _ in range(2)] == ["a", ""]


def test_cache_ignores_enospc_on_write(cache, monkeypatch):
    def raise_enospc(file, **_):
        file.write(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", raise_enospc)
    assert [fetch_and_get_misses(cache, "a") for _ in range(2)] == ["a", "a"]
    assert list_files(cache) == []


def test_concurrent_use_is_safe_during_pruning(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: fetch_and_get_misses(Cache(tmp_path, 20_000), ascii_lowercase), range(12)))
    assert 0 < sum(path.stat().st_size for path in list_files(Cache(tmp_path))) < 30_000


def test_prune_evicts_least_recently_used_and_keeps_foreign_files(cache):
    fetch_and_get_misses(cache, "ab")
    entry_path = list_files(cache)[0]
    entry_size = entry_path.stat().st_size
    foreign_path = entry_path.with_name("notes.txt")
    foreign_path.write_text("Not a cache entry.")
    for path in list_files(cache):
        os.utime(path, (0, 0))
    fetch_and_get_misses(Cache(cache.directory, 2.5 * entry_size), "ac")
    assert fetch_and_get_misses(cache, "abc") == "b"
    assert foreign_path.exists()


def test_environment_sets_directory_and_size(monkeypatch, tmp_path):
    monkeypatch.setenv("CDECR_CACHE", str(tmp_path))
    monkeypatch.setenv("CDECR_CACHE_GB", "0.5")
    cache = Cache.from_directory()
    assert cache.directory.parent == tmp_path
    assert cache.max_bytes == 5e8


def test_non_numeric_size_raises_config_error(monkeypatch):
    monkeypatch.setenv("CDECR_CACHE_GB", "big")
    with pytest.raises(ConfigError, match="CDECR_CACHE_GB is 'big'"):
        Cache.from_directory()
