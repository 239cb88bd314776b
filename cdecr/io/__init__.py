"""Readers and writers of input files, annotation formats and corpora."""
