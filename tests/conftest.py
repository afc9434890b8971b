"""Projects in the test database. Jobs are run in the test's own process, by the code that workers run."""

import pytest


@pytest.fixture
def project(db):
    from annotation.projects.services import project_create

    return project_create(name="Deals")


@pytest.fixture
def demo(project):
    """The project, with the demo's contracts read."""
    from annotation.demo.services import CONTRACTS
    from tests.support.projects import ingest

    for contract in sorted(CONTRACTS.glob("*.txt")):
        ingest(project, contract.read_text("utf-8"), contract.name)
    return project
