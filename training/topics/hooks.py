"""Lets a screen have a say in which sentences pass."""

import numpy as np
from django.utils.module_loading import import_string

from annotation.models import Document, Label

NARROWINGS: list[str] = []


def register_narrowing(path: str) -> None:
    """It is called as `hook(document, topics, sentence count)`, and returns None or sentences by topics.

    There, 0 rules a sentence out, 1 passes it, and NaN leaves it to the model.
    """
    NARROWINGS.append(path)


def screened(document: Document, topics: list[Label], sentences: int) -> np.ndarray:
    verdicts = np.full((sentences, len(topics)), np.nan, np.float32)
    for path in NARROWINGS:
        if (said := import_string(path)(document, topics, sentences)) is not None:
            verdicts = np.where(np.isnan(said), verdicts, said)
    return verdicts
