"""Data types (articles, documents, collections, RST trees), their preprocessing, and their storage as tables."""
