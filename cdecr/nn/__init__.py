"""The transformer encoder, shared layers, the training loop and model serialization."""
