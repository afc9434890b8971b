class RefusedError(Exception):
    """Something cannot be done. The message tells the user why, and every interface shows it as it is."""
