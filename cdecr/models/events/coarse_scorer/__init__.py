"""The coarse scorer: an MLP that scores every candidate pair from its features."""
