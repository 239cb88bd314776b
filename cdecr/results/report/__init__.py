"""The HTML report: one self-contained page, assembled from a result and the files in static/."""
