"""One module or package for each input format."""
