"""Numerical algorithms that do not depend on documents or models."""
