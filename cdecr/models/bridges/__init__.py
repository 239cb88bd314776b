"""Bridges: the sentences that join two documents into one coherent text."""
