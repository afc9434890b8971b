import pytest

from tests.support.rigs import Embedded
from tests.support.watching import watcher


@pytest.fixture(scope="package")
def rig(tmp_path_factory):
    """One default set-up for all these tests, watched from its first instruction."""
    folder = tmp_path_factory.mktemp("operations")
    embedded = Embedded(folder)
    embedded.trace = folder / "trace"
    embedded.server.launcher = watcher(embedded.trace)
    embedded.server.environment["LEXISCAN_METRICS_TOKEN"] = "scraper"
    embedded.server.start("--demo")
    yield embedded
    embedded.server.stop()
