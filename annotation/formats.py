from annotation.errors import RefusedError


def format_check(what: str, found: int, known: int) -> None:
    """Everything that is stored carries its format's number, and a later release's is never guessed at."""
    if found > known:
        raise RefusedError(
            f"{what} was made by a newer LexiScan: it has format {found}, and this release reads up to {known}. "
            "Install the newer release."
        )
