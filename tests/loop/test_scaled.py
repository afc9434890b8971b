"""The services of compose.yml: an embedded installation moves in, and the loop runs on."""

import subprocess
import sys
from contextlib import suppress

import httpx
import psutil
import pytest

from tests.loop import test_whole_loop as loop
from tests.support.kills import numbered_contract, synced
from tests.support.server import api_client, result_of
from tests.support.stack import PARTS, SERVERS, Stack
from tests.support.studio import copies_in
from tests.support.traces import files_under

MARK = [(0, 6, "PARTY")]


@pytest.fixture(scope="module")
def stack(server):
    scaled = Stack(LEXISCAN_SECRET_KEY=(server.home / "secrets" / "site-key").read_text())
    try:
        yield scaled.up(*SERVERS).up("site", "label-studio").up(*PARTS)
    finally:
        scaled.stop()


@pytest.fixture(scope="module")
def moved(server, stack, tmp_path_factory):
    """As docs/deployment.md has it, in the middle of someone's work."""
    folder = tmp_path_factory.mktemp("moving")
    project = server.project("Moving", [numbered_contract(folder, 20)], retrain_after=0)
    person = server.annotator(project, "moving-1")
    person.submit(person.next(), MARK)
    person.submit(person.next(), was_cancelled=True)
    unfinished = person.next()
    person.call("POST", f"tasks/{unfinished['id']}/drafts", {"result": result_of(MARK)}).raise_for_status()

    server.run("backup", folder / "backup.zip")
    with (folder / "backup.zip").open("rb") as backup:
        subprocess.run(
            [sys.executable, "-m", "lexiscan", "restore", "-"], env=stack.environment, stdin=backup, check=True
        )

    stack.admin_password = server.admin_password
    stack.api = api_client(f"{stack.url}/api/v1/", server.api.headers["Authorization"].removeprefix("Token "))
    person.http.base_url = person.http.headers["Origin"] = stack.url
    return person, unfinished


def test_moving_loses_nothing(server, stack, moved):
    person, unfinished = moved
    assert stack.everything("projects/") == server.everything("projects/")
    before = server.everything("projects/moving/annotations/")
    assert stack.everything("projects/moving/annotations/") == before

    again = person.next()  # still logged in
    assert (again["id"], [draft["result"] for draft in again["drafts"]]) == (unfinished["id"], [result_of(MARK)])
    person.submit(again, MARK)
    synced(stack, "moving")
    *kept, new = stack.everything("projects/moving/annotations/")
    assert (kept, new["id"] > before[-1]["id"]) == (before, True)
    assert [len(copy["annotations"]) for copy in copies_in(stack.studio_api(), "LexiScan: Moving")[1]] == [1, 1, 1]


def test_the_whole_loop_with_no_disk_in_common(stack, moved, browser, contracts):
    loop.test_the_whole_loop(stack, browser, contracts)

    homes = list(stack.folder.glob("*/var/lib/lexiscan"))
    assert len(homes) > len(PARTS)
    assert [path for home in homes for path in (*home.glob("files/*"), *home.glob("database/*.sqlite3"))] == []
    fetched = [path.name for path in files_under(stack.disk_of("worker-quick"))]
    assert "small.onnx" in fetched, "The model came from worker-train through S3."


def test_nothing_leaves_the_machine_and_the_store_wants_a_key(stack, moved):
    addresses = set()
    for process in stack.descendants():
        with suppress(psutil.NoSuchProcess):
            addresses |= {end.ip for found in process.net_connections() for end in (found.laddr, found.raddr) if end}
    assert addresses == {"127.0.0.1"}
    assert httpx.get(f"{stack.environment['LEXISCAN_S3_URL']}/lexiscan/", trust_env=False).status_code == 403


def test_the_gpu_worker_says_when_it_has_no_gpu(stack):
    environment = stack.environment_of("worker-gpu") | {"CUDA_VISIBLE_DEVICES": "-1"}
    done = subprocess.run(stack.command_of("worker-gpu"), env=environment, capture_output=True, text=True, timeout=300)
    assert (done.returncode, "PyTorch sees no GPU" in done.stderr) == (1, True)
