"""Coreference and discourse parsing metrics."""
