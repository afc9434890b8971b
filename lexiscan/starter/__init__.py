"""Rebuild the starter model: `python -m lexiscan.starter DATA_DIR`."""
