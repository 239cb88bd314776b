"""Linking the entities of different documents, by pair scores within a topic and by names everywhere."""
