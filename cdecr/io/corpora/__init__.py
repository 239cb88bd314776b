"""Readers of training corpora, public and local. They add splits and gold annotations to the format readers."""
