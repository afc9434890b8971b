"""Projects in the test database. Jobs are run in the test's own process, by the code that workers run."""

import os
import re
import socket

import hypothesis
import pytest

DATABASE_FIXTURES = {"db", "transactional_db", "live_server"}
# Slow, and cheaper tests put the same queries to PostgreSQL.
ONLY_ON_SQLITE = (
    r"test_simulate\.py",
    r"test_topic_learning\.py::(?!test_rounds_ask)",
    r"test_each_person_gets.*\[(?!a site admin|the task's annotator)",
)

# Tests run side by side, so how long an example takes says nothing.
hypothesis.settings.register_profile("untimed", deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow])
hypothesis.settings.load_profile("untimed")


def runs_on_postgresql(test):
    uses_the_database = DATABASE_FIXTURES & set(test.fixturenames) or test.get_closest_marker("django_db")
    return bool(uses_the_database) and not re.search("|".join(ONLY_ON_SQLITE), test.nodeid)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if os.environ.get("LEXISCAN_TESTS_SCALED"):
        config.hook.pytest_deselected(items=[test for test in items if not runs_on_postgresql(test)])
        items[:] = filter(runs_on_postgresql, items)
    for test in items:
        # The tests of a package share its servers, so one process runs them all, in order.
        group = test.path.parent if (test.path.parent / "__init__.py").exists() else test.path.with_suffix("")
        test.add_marker(pytest.mark.xdist_group(".".join(group.parts[-2:])))


@pytest.fixture(scope="session", autouse=True)
def bucket():
    from lexiscan.site.storage import storage_prepare

    storage_prepare()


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


@pytest.fixture
def unused_port():
    """Ours, and refusing connections, like a server that is down."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
