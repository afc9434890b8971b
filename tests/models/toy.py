"""A small made-up corpus that a tagger can learn in a second or two."""

import random
import re
from dataclasses import replace

from models.tagging.interface import Example, TaggerInput
from models.tagging.metrics import micro_average, score_examples
from models.tagging.settings import PRESETS
from models.text.spans import Span

LABELS = ("PARTY", "EDATE", "JUR")
QUICK = replace(PRESETS["tiny"], learning_rate=0.02, dropout=0.1, epochs=5)

ENTITY_SENTENCES = (
    "This Agreement is made between {PARTY} and {PARTY}.",
    "The lease takes effect on {EDATE}.",
    "The laws of {JUR} govern this Agreement.",
)
EMPTY_SENTENCES = (
    "Each party shall keep the information secret.",
    "Notices must be given in writing.",
    "The Supplier shall deliver the goods promptly.",
    "No waiver binds a party unless it is signed.",
)


def made_up_name(chance):
    return "".join(chance.choice("bdklmnrstv") + chance.choice("aeiou") for _ in range(4)).title()


def example(template, chance, group="one"):
    values = {
        "PARTY": lambda: f"{made_up_name(chance)} {chance.choice(['Inc', 'Ltd'])}",
        "EDATE": lambda: (
            f"{chance.choice(['May', 'June', 'July'])} {chance.randint(1, 28)}, 20{chance.randint(10, 30)}"
        ),
        "JUR": lambda: chance.choice(["New York", "Ohio", "England"]),
        "RATE": lambda: f"{chance.randint(1, 20)} percent",
    }
    text, spans = "", []
    for number, part in enumerate(re.split(r"[{}]", template)):
        if number % 2:
            label, part = part, values[part]()
            spans.append(Span(len(text), len(text) + len(part), label))
        text += part
    return Example(TaggerInput(text), tuple(spans), group)


def corpus(documents, seed=0, templates=ENTITY_SENTENCES + EMPTY_SENTENCES):
    chance = random.Random(seed)
    return [example(template, chance, f"{seed}-{number}") for number in range(documents) for template in templates]


def scores(model, examples, **options):
    return score_examples(examples, model.predict([example.sentence for example in examples], **options))


def f1(model, examples, **options):
    return micro_average(scores(model, examples, **options)).f1
