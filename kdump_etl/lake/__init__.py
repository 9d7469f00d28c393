"""The lake: immutable Parquet files, and one manifest per run that says which of them count."""
