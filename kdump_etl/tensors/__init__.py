"""Number types, statistics and the stored form of values."""
