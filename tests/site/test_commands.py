"""The commands as a user runs them, with no server."""

import json
import socket
import stat
import subprocess
import sys

import pytest

from annotation.demo.services import CONTRACTS
from tests.support.server import Server


@pytest.fixture
def home(tmp_path):
    return Server(tmp_path / "home")


def test_the_loop_by_hand(home, tmp_path):
    assert home.run("project", "create", "Deals").stdout == "deals\n"
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    ingested = home.run("ingest", "deals", CONTRACTS, tmp_path / "broken.pdf", check=False)
    assert (ingested.returncode, ingested.stderr.splitlines()[-1]) == (1, "12 read, 0 already there, 1 failed.")
    assert "nothing to train on" in home.run("train", "deals", check=False).stderr

    (tmp_path / "register.csv").write_text("file,jurisdiction\nmutual-nda,California\nconsulting,New York\n")
    home.run("import", "deals", tmp_path / "register.csv")
    assert "California\tB-JUR" in home.run("export", "deals", "--format", "conll", "--weak").stdout
    assert home.run("train", "deals").stdout == "1\n"
    home.run("promote", "deals", "latest")
    records = [json.loads(line) for line in home.run("extract", "--project", "deals", check=False).stdout.splitlines()]
    assert [record["model"] for record in records] == ["deals-1"] * 12 + [None]

    home.run("models", "deals", "--export", "1", tmp_path / "model")
    by_folder = home.run("extract", CONTRACTS / "loan.txt", "--model", tmp_path / "model").stdout
    assert by_folder == home.run("extract", CONTRACTS / "loan.txt", "--project", "deals").stdout
    assert json.loads(by_folder)["model"] == "deals-1"

    assert "lexiscan serve" in home.run("sync", "deals", check=False).stderr
    assert stat.S_IMODE((home.home / "secrets" / "site-key").stat().st_mode) == 0o600


def test_extract_needs_no_home(home):
    assert json.loads(home.run("extract", CONTRACTS / "loan.txt").stdout)["status"] == "ok"
    assert not home.home.exists()


def test_a_busy_port_is_named(home):
    with socket.create_server(("127.0.0.1", home.port)):
        refused = home.run("serve", "--port", home.port, check=False)
    assert refused.returncode == 1
    assert f"Port {home.port} on 127.0.0.1 is busy" in refused.stderr


def test_a_gpu_worker_refuses_a_device_that_is_not_there(home):
    assert "sees no GPU" in home.run("worker", "--gpu", "99", check=False).stderr


@pytest.mark.parametrize("own", ["models.py", "models/__init__.py"])
def test_a_users_own_models_module_is_named_as_the_cause(tmp_path, own):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).touch()
    program = [sys.executable, "-c", "import lexiscan; lexiscan.extract"]
    failed = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert f"{tmp_path / own} hides LexiScan's own package" in failed.stderr
