"""Rebuild the starter model: `python -m benchmarks.starter DATA_DIR`."""
