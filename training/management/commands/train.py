from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.jobs.runner import job_run_here
from annotation.jobs.services import jobs_recover
from annotation.management import base
from annotation.models import Kind
from models.tagging.settings import PRESETS
from training.evaluation.figures import version_figures
from training.models import Architecture, ModelVersion
from training.registry.services import DOES, evaluation_request
from training.registry.topics import topics_to_promote
from training.registry.verdicts import uses_in_words, verdict_in_words
from training.runs.fields import fields_request
from training.runs.triggers import distillation_request, training_request


class Command(base.Command):
    help = "Train a model on a project's labels, and print its version. After a crash, run it again to resume."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "--model",
            choices=Architecture.values,
            default=Architecture.BILSTM_CRF.value,
            help="those that start with `clauses` learn the topics",
        )
        parser.add_argument("--base", default="", metavar="NAME", help="the encoder: a Hugging Face name or a folder")
        parser.add_argument("--preset", choices=PRESETS, default="", help="a named set of training settings")
        parser.add_argument("--seed", type=int, help="for the run's random choices (default: 0)")
        parser.add_argument("--distil", action="store_true", help="have the newest transformer teach a BiLSTM-CRF")

    def handle(self, *args: Any, model: str, distil: bool, **options: Any) -> None:
        project = project_named(options["project"])
        start = options["base"]
        common = {"trigger": "command", "preset": options["preset"], "seed": options["seed"], "send": False}
        jobs_recover()
        if distil and (start or model != Architecture.BILSTM_CRF):
            raise RefusedError("--distil trains a BiLSTM-CRF, so it takes neither --model nor --base.")
        if distil:
            job = distillation_request(project, **common)
        else:
            # A worker may take the job over, from another folder.
            start = str(Path(start).resolve()) if start and Path(start).is_dir() else start
            job = training_request(project, model=model, base=start, **common)
        if Architecture(model).kind == Kind.ENTITY and (rankers := fields_request(project, send=False)):
            self.see_through(rankers)
        number = self.see_through(job).result["version"]
        job_run_here(evaluation_request(project, Architecture(model).kind, send=False))
        self.describe(project.versions.get(number=number))
        self.stdout.write(str(number))

    def describe(self, version: ModelVersion) -> None:
        for figures in version_figures(version) if version.kind == Kind.ENTITY else []:
            self.say(f"  {figures.label}: {figures}")
        use = uses_in_words(version.project).get(version)
        promote = f"`lexiscan promote {version.project.slug} {version.number}`"
        if use is None:
            self.say(f"{verdict_in_words(version)}. {promote} puts it to use.")
        else:
            rest = topics_to_promote(version) if version.kind == Kind.TOPIC else use != DOES[version.kind]
            self.say(f"It {use}." + (f" {promote} puts it to use for the rest." if rest else ""))
