"""The ablations of Chen et al. 2024, as DVC experiments."""
