"""The `cdecr` commands and their terminal output."""
