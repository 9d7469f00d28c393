"""Failures, explained. The conclusions are drawn in SQL; this package fetches them."""
