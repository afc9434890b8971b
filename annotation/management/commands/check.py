import sys
from argparse import ArgumentParser
from typing import Any

from django.core import checks

from annotation.management import base
from annotation.operations.parts import PARTS, part_check


class Command(base.Command):
    help = "Look at each part of this installation, and say how to mend it. Exits with 1 if one is missing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--only", action="append", choices=PARTS, help="check this part alone; repeat it for more")
        parser.add_argument("--deploy", action="store_true", help="run Django's checks of the settings instead")
        levels = ["CRITICAL", "ERROR", "WARNING", "INFO", "DEBUG"]
        parser.add_argument("--fail-level", choices=levels, default="ERROR", help="with --deploy (ERROR)")

    def handle(self, *args: Any, only: list[str] | None, deploy: bool, fail_level: str, **options: Any) -> None:
        if deploy:
            self.check(include_deployment_checks=True, display_num_errors=True, fail_level=getattr(checks, fail_level))
            return
        states = set()
        for name in only or PARTS:
            finding = part_check(name)
            states.add(finding.state)
            self.stdout.write(f"{finding.state:<8} {name:<13} {finding.detail}")
            if finding.fix:
                self.stdout.write(f"{'':<22} Fix: {finding.fix}")
        if "missing" in states:
            sys.exit(1)
