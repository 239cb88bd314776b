"""Trained models and their features."""
