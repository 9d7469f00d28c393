"""The verdict on a run: what got worse, what was compared, and what could not be judged."""
