"""A console's text as its program wrote it: without colours, line numbers, wrapping and the prefixes of writers."""
