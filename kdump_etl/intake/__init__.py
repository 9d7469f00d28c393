"""From paths on disk to the runs, files and case names in them."""
