"""Readers of web pages, word processor files, PDF, feeds and Nexis exports, which docs/documents.md specifies."""
