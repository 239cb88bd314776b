"""Cross-document event coreference."""
