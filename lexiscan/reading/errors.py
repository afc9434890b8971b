class ReadError(Exception):
    """A file cannot be read. The message names the cause for a lawyer and never quotes the contract."""


def password_refusal(noun: str) -> ReadError:
    """Make the error for a file that is locked with a password."""
    return ReadError(f"The {noun} is protected by a password. Save a copy without one and add that.")
