"""The SQL catalogue, sessions over a lake, and the conclusions that they store."""
