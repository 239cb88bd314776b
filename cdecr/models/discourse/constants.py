"""Constants that the parser shares with the feature extraction, which does not import torch."""

NODE_EMBEDDING_SIZE = 48
