"""pytest's console: its results, and which test each stretch of it belongs to."""
