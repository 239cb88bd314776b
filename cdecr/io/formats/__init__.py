"""Readers and writers of annotation formats for coreference and RST trees."""
