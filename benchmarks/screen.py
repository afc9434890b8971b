"""How well a language model screens CUAD's passages: as many with a clause as without, drawn at random.

    python -m benchmarks.screen --cuad DATA_DIR --url http://localhost:8080/v1 --model NAME [--passages 12]

The examples come from other contracts than the passages. A key is read from OPENAI_API_KEY.
"""

import argparse
import os
import random
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.support.settings"
django.setup()

from annotation.labelling.catalogue import catalogue  # noqa: E402
from annotation.projects.services import project_create  # noqa: E402
from benchmarks.cuad import read_cuad  # noqa: E402
from lexiscan.site.database import migrate_if_behind  # noqa: E402
from models.clauses.interface import Topic  # noqa: E402
from training.clauses.screening import PASSAGE_SENTENCES  # noqa: E402
from training.models.screen import LanguageModel  # noqa: E402
from training.screen.client import Client  # noqa: E402
from training.screen.prompt import (  # noqa: E402
    Prompt,
    instructions_for,
)

CONTRACTS, EXAMPLES = 30, 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cuad", type=Path, required=True)
    parser.add_argument("--url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--topic", default="Anti-Assignment")
    parser.add_argument("--passages", type=int, default=12, help="of each kind")
    options = parser.parse_args()
    topic, chance = Topic(options.topic, catalogue()[options.topic]), random.Random(0)
    taught = (one for one in read_cuad(options.cuad, "train", [topic]) if one.labels.any())
    examples = [one.document.texts[one.labels.argmax()] for one in islice(taught, EXAMPLES)]
    instructions = instructions_for(topic.name, topic.definition, examples)
    kinds: dict[bool, list[Prompt]] = {True: [], False: []}
    for one in islice(read_cuad(options.cuad, "dev", [topic]), CONTRACTS):
        for first in range(0, len(one.labels), PASSAGE_SENTENCES):
            part = slice(first, first + PASSAGE_SENTENCES)
            kinds[bool(one.labels[part].any())].append(Prompt(instructions, one.document.texts[part]))
    migrate_if_behind()
    server = {"url": options.url, "name": options.model, "key": os.environ.get("OPENAI_API_KEY", "")}
    model = LanguageModel.objects.create(project=project_create(name="Screen"), at_once=1, timeout=300, **server)
    with closing(Client(model)) as client:
        for relevant, prompts in kinds.items():
            replies = client.ask(chance.sample(prompts, options.passages), lambda: None)
            counts = Counter(reply.verdict.value for _, reply in replies)
            print(f"{'With' if relevant else 'Without'} a clause: {dict(counts)}", flush=True)
    model.refresh_from_db()
    print(f"{model.spent / 2 / options.passages:.0f} tokens a passage")


if __name__ == "__main__":
    main()
