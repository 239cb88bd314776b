"""Removal of markup, boilerplate and non-English text from raw articles."""
