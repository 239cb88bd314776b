"""The user's corrections: from text spans to constraints on the clustering, and to the tables of a result."""
