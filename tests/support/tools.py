"""The programs that `bin/setup --tests` installs for the tests of the scaled set-up."""

import os
import shutil
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
FOLDERS = [
    Path(sys.executable).parent,
    Path(sys.prefix, "tools", "bin"),
    *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
]
PATH = os.pathsep.join([*map(str, FOLDERS), os.environ["PATH"]])


def tool(name):
    """Its path. Without it the test is skipped, except where every test must run."""
    if path := shutil.which(name, path=PATH):
        return path
    give_up = pytest.fail if os.environ.get("LEXISCAN_TESTS_SKIP_NOTHING") else pytest.skip
    return give_up(f"{name} is missing: see 'Tests' in docs/deployment.md.")
