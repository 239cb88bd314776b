"""The stages of a treebank, one in each module."""
