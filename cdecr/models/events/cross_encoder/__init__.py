"""The cross-encoder: it scores selected pairs from input sequences that contain both mentions."""
