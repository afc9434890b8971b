import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotation.core.projects import project_named
from annotation.errors import RefusedError
from annotation.management import base
from models.sampling.query import DEFAULT, STRATEGY_TITLES


class Command(base.Command):
    help = "Replay active learning on a project's labels, and compare how many words each strategy needs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("project", help="its labelled sentences are the pool")
        add("--test", metavar="PROJECT", help="the project to score on (by default, the first one's test side)")
        add("--strategy", action="append", choices=STRATEGY_TITLES, help="repeat it for several (default and random)")
        add("--seeds", type=int, default=3, metavar="N", help="runs of each strategy (3)")
        add("--budget", action="append", type=float, metavar="SHARE", help="train at this share of words; repeat it")
        add("--starter", action="store_true", help="begin as the product does, with the starter and the patterns")
        add("--plot", type=Path, metavar="FILE", help="where the SVG goes (simulations/PROJECT.svg in the home)")
        add("--json", action="store_true", help="print JSON in the table's place")

    def handle(self, *args: Any, seeds: int, starter: bool, **options: Any) -> None:
        from training.simulation.comparison import RANDOM, compare
        from training.simulation.loading import experiment_of
        from training.simulation.report import plot_of, table_of, table_row

        project, budgets = project_named(options["project"]), options["budget"] or []
        test = project_named(options["test"]) if options["test"] else project
        if seeds < 1:
            raise RefusedError("--seeds must be at least 1.")
        if not all(0 < budget <= 1 for budget in budgets):
            raise RefusedError("A budget is a share above 0 and at most 1, such as 0.05.")
        plot = options["plot"] or settings.HOME / "simulations" / f"{project.slug}.svg"
        experiment = experiment_of(project, test, starter=starter)
        try:  # now, not after minutes of training
            plot.parent.mkdir(parents=True, exist_ok=True)
            plot.open("a").close()
        except OSError as error:
            raise RefusedError(f"Cannot write {plot}: {error.strerror}.") from error

        self.say(f"{len(experiment.pool):,} sentences in the pool, and {len(experiment.test):,} contracts to test on.")
        comparison = compare(
            experiment,
            options["strategy"] or [DEFAULT, RANDOM],
            seeds=seeds,
            budgets=budgets,
            on_point=lambda name, point: self.say(table_row(name, point)),
        )
        self.stdout.write(json.dumps(comparison.as_json()) if options["json"] else table_of(comparison))
        plot.write_text(plot_of(comparison), encoding="utf-8")
        self.say(f"The plot is in {plot}.")
