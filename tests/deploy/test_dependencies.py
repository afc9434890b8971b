"""The tests run with the `dev` extra, which would hide a library that users do not get."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions, requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.tools import REPOSITORY

PACKAGES = ("annotation", "diligence", "lexiscan", "models", "training")


def installed_with(line, seen):
    requirement = Requirement(line)
    if (requirement.name, *requirement.extras) not in seen:
        seen.add((requirement.name, *requirement.extras))
        yield canonicalize_name(requirement.name)
        for needed in requires(requirement.name) or []:
            marker = Requirement(needed).marker
            if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *requirement.extras)):
                yield from installed_with(needed, seen)


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_every_library_that_the_product_imports_is_installed_with_it():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    lines = [line for line in project["dependencies"] if not (marker := Requirement(line).marker) or marker.evaluate()]
    seen = set()
    installed = {name for line in lines for name in installed_with(line, seen)}
    provided = {
        module for module, names in packages_distributions().items() if installed & set(map(canonicalize_name, names))
    }
    imported = {
        module for package in PACKAGES for path in (REPOSITORY / package).rglob("*.py") for module in imported_by(path)
    }
    extras = {"spacy", "tesserocr"}
    assert imported - provided - extras - sys.stdlib_module_names == set(PACKAGES)
