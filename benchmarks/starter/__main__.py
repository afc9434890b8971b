import argparse
import json
import sys
from pathlib import Path

from tqdm import tqdm

from benchmarks.starter.made_up import LOOKALIKES, made_up_examples
from benchmarks.starter.public_data import SETS, read_contracts, weak_examples
from lexiscan.known_values import RegisterError
from lexiscan.reading import ReadError
from models.tagging.interface import Progress
from models.tagging.model import STARTER, ModelError
from models.tagging.training import PRESETS, train_model
from models.text.spans import DEFAULT_LABELS

NAME = "starter-1"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.starter", description="Rebuild the starter model.")
    parser.add_argument("data", type=Path, help="the folder that holds nda/ and cuad/, as the model card describes")
    parser.add_argument("--output", type=Path, default=STARTER, help="default: the package's own starter")
    parser.add_argument("--preset", choices=PRESETS, default="thorough")
    options = parser.parse_args(arguments)
    contracts = (contract for name in SETS for contract in read_contracts(options.data, name, "train"))
    try:
        reading = tqdm(contracts, "Reading", unit=" contracts", disable=None)
        made_up = made_up_examples()
        examples = [example for contract in reading for example in weak_examples(contract)] + made_up
        with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}", disable=None) as bar:

            def show(progress: Progress) -> None:
                bar.n = round(100 * progress.done)
                bar.set_description(progress.message)

            settings = PRESETS[options.preset]
            report = train_model(
                examples,
                DEFAULT_LABELS,
                options.output,
                name=NAME,
                settings=settings,
                on_progress=show,
                rehearsal=made_up + made_up_examples(LOOKALIKES),
            )
    except (OSError, RegisterError, ReadError, ModelError) as error:
        sys.exit(f"The starter was not rebuilt: {error}")
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
