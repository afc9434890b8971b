"""What LexiScan's commands share. Results go to stdout, and everything else to stderr."""

import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser, DjangoHelpFormatter
from tqdm import tqdm

from annotation.activity.log import acting_through
from annotation.errors import RefusedError
from annotation.jobs.polls import noting_changes
from annotation.jobs.runner import job_run_here
from annotation.jobs.services import job_cancel
from annotation.models import Job, JobState
from annotation.models.activity import Interface


class Command(BaseCommand):
    # The checks import every view, which a command has no use for.
    requires_system_checks: list[str] = []
    suppressed_base_arguments = DjangoHelpFormatter.show_last

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            with acting_through(Interface.COMMAND), noting_changes():
                return super().execute(*args, **options)
        except RefusedError as error:
            raise CommandError(error) from error

    def say(self, message: str) -> None:
        tqdm.write(message, file=sys.stderr)

    def see_through(self, job: Job) -> Job:
        """Run a job in the foreground, with a progress bar on a terminal. Ctrl-C cancels it."""
        layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left{postfix}"
        with tqdm(desc=job.title, total=1.0, bar_format=layout, disable=None, leave=False) as bar:

            def show(progress: float, message: str) -> None:
                bar.set_postfix_str(message, refresh=False)
                bar.update(progress - bar.n)

            try:
                job = job_run_here(job, show)
            except KeyboardInterrupt:
                job_cancel(job)
                raise
        if job.state != JobState.DONE:
            raise RefusedError(job.message)
        self.say(job.message)
        return job
