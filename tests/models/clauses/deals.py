"""Small made-up contracts with two topics that the starter does not know."""

import random

import numpy as np

from models.clauses.interface import UNKNOWN, ClauseDocument, Labelled, Topic

TOPICS = [
    Topic("Force Majeure", "A party is excused when a flood, war or other event beyond its control stops it."),
    Topic("Bribery", "A party must not pay bribes or break anti-corruption law."),
]
SECRET = "zanzibrine"
RELEVANT = [
    [
        "The {} is excused from delay caused by flood, war or strike.",
        "No {} is liable for a failure caused by an earthquake, riot or other event beyond its control.",
        "If fire, storm or war prevents the {} from performing, its duties are suspended.",
    ],
    [
        "The {} shall not offer a bribe to any public official.",
        "The {} must comply with all laws against corruption and bribery.",
        "The {} shall pay no kickback or bribe to win business.",
    ],
]
OTHERS = [
    "The {} shall deliver the goods to the warehouse.",
    "Invoices are due thirty days after the {} receives them.",
    "Notices to the {} must be in writing.",
    "The {} shall pack the goods with care.",
    "Headings are for convenience only.",
    "The {} shall name a manager for the project.",
    "This contract may be signed in counterparts.",
    "The {} shall send a report each month.",
]


def deal(seed):
    rng = random.Random(seed)
    rows = [(text, None) for text in rng.choices(OTHERS, k=18)]
    rows += [(rng.choice(texts), column) for column, texts in enumerate(RELEVANT)]
    rng.shuffle(rows)
    party = SECRET if seed == 0 else rng.choice(["Supplier", "Buyer", "Agent"])
    labels = np.array([[topic == column for column in range(2)] for _, topic in rows], np.int8)
    return Labelled(ClauseDocument.of([text.format(party) for text, _ in rows]), labels, f"deal-{seed}")


def unlabelled(labelled):
    return Labelled(labelled.document, np.full_like(labelled.labels, UNKNOWN), labelled.group)


def finds_both_topics(model, seed=99):
    unseen = deal(seed)
    return model.score(unseen.document).argmax(axis=0).tolist() == unseen.labels.argmax(axis=0).tolist()
