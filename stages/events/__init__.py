"""The stages of a corpus of events, one in each module."""
