"""Answers as text, pages and files."""
