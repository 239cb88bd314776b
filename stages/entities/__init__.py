"""The stages of a corpus of entities, one in each module."""
