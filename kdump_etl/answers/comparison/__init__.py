"""`kdump diff`: two runs, folders or files, tensor by tensor."""
