import json
from argparse import ArgumentParser
from typing import Any

from annotation.agreement.services import agreement_measure
from annotation.management import base
from annotation.projects.services import project_named


def in_words(figures: dict[str, Any]) -> str:
    plain, marked = (
        "undefined" if k is None else f"{k:.3f}" for k in (figures["cohen_kappa"], figures["marked_kappa"])
    )
    return f"kappa {plain}, over marked tokens {marked} ({figures['sentences']} sentences, {figures['tokens']} tokens)"


class Command(base.Command):
    help = "Show Cohen's kappa over the sentences that two people labelled blind."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, project: str, **options: Any) -> None:
        figures = agreement_measure(project_named(project))
        if options["json"]:
            self.stdout.write(json.dumps(figures))
            return
        self.stdout.write(f"All pairs: {in_words(figures)}")
        for pair in figures["pairs"]:
            self.stdout.write(f"{' and '.join(pair['annotators'])}: {in_words(pair)}")
