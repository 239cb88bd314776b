"""Files, hashes, the cache, warnings, progress bars and parallel execution."""
