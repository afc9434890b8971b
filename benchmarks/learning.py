"""Active learning on real contracts, beyond what `lexiscan simulate` measures. Fills the projects train and dev.

    python -m benchmarks.learning STEP DATA_DIR [--seeds N] [--share S]

projects     only fill them, in LEXISCAN_HOME
thorough     the whole pool and a random half with the slow preset, which is a harder yardstick than the default one
transformer  a transformer on the sentences that the BiLSTM-CRF chose, and one on as many random words
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from lexiscan.cli import run
from models.tagging.model import load_model
from models.tagging.settings import PRESETS

BASE = "sentence-transformers/all-MiniLM-L6-v2"


def fill_projects(data: Path, names: tuple[str, ...]) -> None:
    """Also starts Django. Projects that are there already are kept."""
    run(["project", "list"])
    from annotation.models import Project

    for name in names:
        if not Project.objects.filter(slug=name).exists():
            run(["project", "create", name])
            run(["ingest", name, str(data / "nda" / name)])
            run(["import", name, str(data / "nda" / f"{name}-fields.jsonl")])


def thorough(experiment, options: argparse.Namespace):
    slow, seeds = replace(experiment, settings=PRESETS["thorough"]), range(options.seeds)
    yield "whole pool", [(1.0, slow.whole_pool(seed)) for seed in seeds]
    yield "random", [list(slow.replay("random", seed, [0.5]))[-1][:2] for seed in seeds]


def transformer(experiment, options: argparse.Namespace):
    from models.tagging.transformer.training import TransformerSettings, train_transformer
    from training.simulation.comparison import BUDGETS

    def measure(strategy: str, seed: int, budgets: list[float]):
        *_, chosen = experiment.replay(strategy, seed, budgets)
        with tempfile.TemporaryDirectory() as folder:
            data = (chosen.labelled, list(experiment.labels), Path(folder))
            train_transformer(*data, name=strategy, base=BASE, settings=TransformerSettings(seed=seed))
            return chosen.share, experiment.score(load_model(folder))

    rounds = {"default": [budget for budget in BUDGETS if budget < options.share], "random": []}
    for strategy, earlier in rounds.items():
        yield strategy, [measure(strategy, seed, [*earlier, options.share]) for seed in range(options.seeds)]


def main() -> None:
    steps = {"projects": lambda *_: (), "thorough": thorough, "transformer": transformer}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=steps)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--share", type=float, default=0.035)
    options = parser.parse_args()
    fill_projects(options.data, ("train", "dev"))

    from annotation.core.projects import project_named
    from training.simulation.comparison import Summary
    from training.simulation.loading import experiment_of
    from training.simulation.report import table_row

    experiment = experiment_of(project_named("train"), project_named("dev"))
    for name, results in steps[options.step](experiment, options):
        row = table_row(name, Summary.of(*zip(*results, strict=True)))
        print(f"{row}   ({time.process_time():.0f} CPU s so far)", flush=True)


if __name__ == "__main__":
    main()
