"""The coherence model, which scores an order of sentences (Chen et al. 2024, section 3.1)."""
