"""Entity coreference within a document: features, the mention ranker and decoding."""
