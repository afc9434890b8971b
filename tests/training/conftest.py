"""A project of generated contracts, in which the team marks something that the starter has never heard of."""

import random
import re

import pytest

from annotation.labelling.answers import labels_changed
from annotation.labelling.labels import label_set_of
from annotation.models import Annotation, Origin, Split
from annotation.projects.services import project_create
from tests.support.projects import ingest

WORDS = ["buyer", "seller", "goods", "notice", "ship", "store", "inspect", "insure", "return", "pack", "weigh", "load"]
WAREHOUSE = re.compile(r"Depot \d+")


def contract(seed):
    chance = random.Random(seed)
    lines = [f"The {' '.join(chance.choices(WORDS, k=9))}." for _ in range(4)]
    lines += [f"The {' '.join(chance.choices(WORDS, k=4))} at Depot {chance.randrange(99)} today." for _ in range(6)]
    return "\n\n".join(lines)


class Team:
    def __init__(self, project):
        self.project = project

    def label(self, sentences, pattern=WAREHOUSE):
        label_set = label_set_of(self.project, self.project.label_names())
        self.project.annotations.filter(sentence__in=sentences).update(current=False)
        for sentence in sentences:
            spans = [[sentence.start + at for at in found.span()] for found in pattern.finditer(sentence.content)]
            Annotation.objects.create(
                project=self.project,
                sentence=sentence,
                origin=Origin.PERSON,
                label_set=label_set,
                spans=[[*span, "WAREHOUSE"] for span in spans],
            )
        labels_changed(self.project, len(sentences))

    def label_for_training(self, count=80, pattern=WAREHOUSE):
        self.label(list(self.project.sentences.filter(split=Split.TRAINING).order_by("pk")[:count]), pattern)


@pytest.fixture
def depots(db):
    project = project_create(name="Depots", labels=["warehouse"], use_starter=False)
    for seed in range(42):
        ingest(project, contract(seed), f"{seed}.txt")
    return project


@pytest.fixture
def team(depots):
    return Team(depots)
