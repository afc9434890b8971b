"""How the screen's answers change what is found. A passage that is unknown or unasked is left to the model."""

from collections.abc import Iterable, Sequence

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from annotation.models import Document, Label
from training.models.screen import ScreenedPassage, ScreenMode, ScreenVerdict

PASSAGE_SENTENCES = 16

Answer = tuple[int, int, int, str, str, list[int]]


def answers_in_force(passages: QuerySet[ScreenedPassage]) -> Iterable[Answer]:
    """List the language model's usable answers on the topics that use the screen."""
    used = passages.filter(topic__screen__mode__in=(ScreenMode.AHEAD, ScreenMode.ALONE)).exclude(
        verdict=ScreenVerdict.UNKNOWN
    )
    return used.values_list("text_id", "topic_id", "first", "topic__screen__mode", "verdict", "named").iterator(2000)


def overrule(scores: NDArray[np.float32], answer: Answer) -> None:
    """Write an answer over one text's scores for its topic."""
    _, _, first, mode, verdict, named = answer
    passage = scores[first : first + PASSAGE_SENTENCES]
    if verdict == ScreenVerdict.IRRELEVANT:
        passage[:] = 0
    elif mode == ScreenMode.ALONE:
        passage[:] = not named
        passage[named] = 1


def screened_scores(document: Document, topics: Sequence[Label], sentences: int) -> NDArray[np.float32]:
    """Give the screen's scores for a contract, as sentences by topics, with NaN where the model's own stands."""
    answers = answers_in_force(ScreenedPassage.objects.filter(text=document.text_id, topic__in=topics))
    scores = np.full((sentences, len(topics)), np.nan, np.float32)
    columns = {topic.pk: column for column, topic in enumerate(topics)}
    for answer in answers:
        overrule(scores[:, columns[answer[1]]], answer)
    return scores
