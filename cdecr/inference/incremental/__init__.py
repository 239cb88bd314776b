"""Adding articles to a stored result, at a cost that depends on them and on the events that they touch."""
