"""Telling people of a verdict: what is news, its message, and its delivery."""
