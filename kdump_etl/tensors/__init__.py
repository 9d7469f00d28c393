"""Tensor values: their types, statistics and stored form."""
