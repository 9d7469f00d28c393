"""Loading: plan what is new, decode it in batches, commit it."""
