"""The mention encoder: embeddings whose dot product predicts coreference."""
