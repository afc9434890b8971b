"""Writes labelled sentences as spaCy's DocBin."""

from collections.abc import Iterable, Iterator


def docbin_bytes(sentences: Iterable[tuple[str, list[str], list[str]]]) -> bytes:
    """The file for these sentences, each given as its text, its words and their BIO tags."""
    from spacy.tokens import Doc, DocBin
    from spacy.util import get_words_and_spaces
    from spacy.vocab import Vocab

    docs = DocBin(attrs=["ENT_IOB", "ENT_TYPE"])
    vocabulary = Vocab()
    for text, words, tags in sentences:
        tokens, spaces = get_words_and_spaces(words, text)
        docs.add(Doc(vocabulary, tokens, spaces, ents=list(_with_spaces(tokens, tags))))
    return docs.to_bytes()


def _with_spaces(tokens: list[str], tags: list[str]) -> Iterator[str]:
    """spaCy makes a token of any white space but one space. It is inside a span if the next word is."""
    remaining = ["O", *reversed(tags)]
    for token in tokens:
        yield remaining.pop() if not token.isspace() else remaining[-1] if remaining[-1].startswith("I-") else "O"
