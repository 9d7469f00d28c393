"""SQL over the stored tables."""
