"""Measurements of speed and memory. Nothing here runs in the tests."""
