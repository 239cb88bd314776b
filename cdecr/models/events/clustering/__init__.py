"""From the scores of mention pairs to clusters of mentions. No module here imports torch."""
