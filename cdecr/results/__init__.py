"""The tables of a result, their labels, their storage and the HTML report."""
