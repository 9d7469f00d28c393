"""Runs of a GitHub Actions workflow, downloaded into a drop folder."""
