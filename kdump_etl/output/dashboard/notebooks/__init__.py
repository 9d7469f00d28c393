"""One marimo notebook for each page."""
