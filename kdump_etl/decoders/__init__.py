"""Bytes to Arrow. Decoders know neither the lake nor Prefect."""
