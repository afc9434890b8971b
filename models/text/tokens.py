"""The one tokenizer behind training, prediction, agreement and export."""

import re

Token = tuple[int, int]

# Letters and digits part ways so that "USD12.4" and "21st" can be labelled in pieces.
TOKEN = re.compile(r"[^\W\d_]+|\d+|_+|\S")


def tokenize(text: str) -> list[Token]:
    """Return each token's start and end. Every character that is not white space is in exactly one."""
    return [match.span() for match in TOKEN.finditer(text)]
