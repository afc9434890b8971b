from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.jobs.runner import job_run_here
from annotation.jobs.services import jobs_recover
from annotation.management import base
from training.models import Architecture
from training.registry.services import DOES, evaluation_request, promoted_version
from training.registry.verdicts import verdict_in_words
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
        parser.add_argument(
            "--base", default="", metavar="NAME", help="for a transformer: a Hugging Face encoder or a folder"
        )
        parser.add_argument("--distil", action="store_true", help="have the newest transformer teach a BiLSTM-CRF")

    def handle(self, *args: Any, model: str, distil: bool, **options: Any) -> None:
        project, start = project_named(options["project"]), options["base"]
        jobs_recover()
        if distil and (start or model != Architecture.BILSTM_CRF):
            raise RefusedError("--distil trains a BiLSTM-CRF, so it takes neither --model nor --base.")
        if distil:
            job = distillation_request(project, trigger="command", send=False)
        else:
            # A worker may take the job over, from another folder.
            start = str(Path(start).resolve()) if start and Path(start).is_dir() else start
            job = training_request(project, trigger="command", model=model, base=start, send=False)
        number = self.see_through(job).result["version"]
        kind = Architecture(model).kind
        job_run_here(evaluation_request(project, kind, send=False))
        version = project.versions.get(number=number)
        if version == promoted_version(project, kind):
            self.say(f"It {DOES[kind]}.")
        else:
            self.say(f"{verdict_in_words(version)}. `lexiscan promote {project.slug} {number}` puts it to use.")
        self.stdout.write(str(number))
