"""The text around a sentence, as annotators and reviewers see it."""

from annotation.models import Sentence

CONTEXT_SENTENCES = 2
CONTEXT_CHARACTERS = 400


def sentence_context(sentence: Sentence) -> dict[str, str]:
    window = (sentence.index - CONTEXT_SENTENCES, sentence.index + CONTEXT_SENTENCES)
    near = Sentence.objects.filter(text=sentence.text_id, index__range=window).order_by("index")
    rows = list(near.values_list("index", "content", "text__document__name"))
    before = " ".join(content for index, content, _ in rows if index < sentence.index)
    after = " ".join(content for index, content, _ in rows if index > sentence.index)
    return {
        "before": before if len(before) <= CONTEXT_CHARACTERS else "…" + before[-CONTEXT_CHARACTERS:],
        "after": after if len(after) <= CONTEXT_CHARACTERS else after[:CONTEXT_CHARACTERS] + "…",
        "contract": f"From {rows[0][2]}",
    }
