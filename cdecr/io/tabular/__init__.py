"""Tabular inputs: CSV, TSV, xlsx, JSON, JSON Lines and Parquet."""
