"""Rows as text and pages for people and scripts."""
