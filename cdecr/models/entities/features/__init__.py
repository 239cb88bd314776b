"""Token embeddings, antecedent candidates, and the features of entity mentions and their pairs."""
