"""The `lexiscan` command. Django is loaded only for the commands that need a database."""

import argparse
import atexit
import gc
import io
import os
import sys
from importlib import import_module

COMMANDS = {
    "serve": "start the site, the workers, the scheduler and Label Studio",
    "extract": "turn contracts into records",
    "project": "create, change or list projects",
    "label": "add a typed field of your own to a project, or list its labels",
    "member": "add a person to a project, change their role, remove them, or make a password link",
    "account": "make a site admin, or turn off someone's two-factor login",
    "topic": "choose the topics that contracts are searched for",
    "ingest": "add contracts to a project",
    "import": "add labelled texts, or a register of known values, to a project",
    "export": "write a project's labels",
    "sample": "choose the next sentences to label",
    "sync": "fetch what changed in Label Studio",
    "studio": "connect a project to a Label Studio that your team runs",
    "encoder": "fetch the pretrained encoder that projects train on",
    "train": "train a model on a project's labels",
    "promote": "choose the model that makes a project's records",
    "rollback": "undo the last promotion",
    "models": "list a project's models, or export one as a folder",
    "evaluate": "score a model against a register or labelled texts",
    "simulate": "replay active learning on a labelled project",
    "agreement": "show how well annotators agree",
    "recall": "show or audit the recall of a project's topics",
    "screen": "put a project's passages to its language model",
    "report": "write a project's due-diligence report as XLSX or DOCX",
    "delete": "delete contracts, or a whole project, for good",
    "token": "make, list or end a user's REST API tokens",
    "worker": "run background jobs",
    "service": "run the site, the scheduler or Label Studio alone",
    "backup": "write the whole installation to one file",
    "restore": "fill an empty installation from a backup",
    "check": "name what is missing from this installation",
}
# These need no database unless they are given a project.
STANDALONE = {"extract": "lexiscan.commands.extract", "agreement": "annotation.agreement.command"}
# These must see the database as it is, or have no use for it.
WITHOUT_MIGRATION = {
    *("backup", "check", "encoder", "restore", "service"),
    *("help", "makemigrations", "migrate", "showmigrations", "spectacular"),
}


def main() -> None:
    # NumPy's products here are small, so further threads only wait. Workers inherit this; torch has its own threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage, so searching them for it, then and at the exit, only costs time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Files and pipes get UTF-8 whatever the locale. A terminal gets an escape for what it cannot show.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has gone, as with `| head`; keep Python from complaining again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def run(arguments: list[str]) -> int:
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(usage())
        return 0
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(version("lexiscan"))
        return 0
    command, *rest = arguments
    wants_help = bool({"-h", "--help"} & set(rest))
    if command in STANDALONE and not wants_help and not any(word.split("=")[0] == "--project" for word in rest):
        return run_without_project(command, rest)
    run_in_django(arguments, migrate=not wants_help and command not in WITHOUT_MIGRATION)
    return 0


def usage() -> str:
    listing = "\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items())
    return (
        f"usage: lexiscan COMMAND [OPTIONS]\n\n{listing}\n\n"
        "`lexiscan COMMAND --help` gives a command's options.\n"
        "Django's own commands, such as changepassword, work too: `lexiscan help --commands` lists them."
    )


def run_without_project(command: str, arguments: list[str]) -> int:
    module = import_module(STANDALONE[command])
    parser = argparse.ArgumentParser(prog=f"lexiscan {command}", allow_abbrev=False)
    module.add_arguments(parser)
    return module.run(parser.parse_intermixed_args(arguments))


def run_in_django(arguments: list[str], *, migrate: bool) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "lexiscan.site.settings"
    import django
    from django.apps import apps
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    from lexiscan.site.database import migrate_if_behind

    try:
        django.setup()
        if migrate:
            migrate_if_behind()
        execute_from_command_line(["lexiscan", *arguments])
    except Exception as error:
        outages = import_module("annotation.jobs.outages") if apps.ready else None
        outage = outages and outages.outage_behind(error)
        # A setting's own message is the more exact one, unless the disk is behind it.
        if isinstance(error, ImproperlyConfigured) and not (outages and outage in outages.DISK_FAULTS):
            sys.exit(f"Error: {error}")
        if outage:
            sys.exit(f"Error: {outage} `lexiscan check` says more.")
        raise
