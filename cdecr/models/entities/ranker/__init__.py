"""The mention ranker: its input tensors, its network and its training."""
