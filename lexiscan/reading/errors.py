class ReadError(Exception):
    """A file cannot be read. The message names the cause for a lawyer and never quotes the contract."""
