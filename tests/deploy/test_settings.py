"""A setting that is wrong or missing is named, and no part starts half connected."""

import re

import pytest

from tests.support.server import Server, free_port
from tests.support.tools import REPOSITORY

SECRET = "s" * 32
S3 = {"S3_URL": "http://127.0.0.1:{port}", "S3_BUCKET": "b", "S3_ACCESS_KEY": "a", "S3_SECRET_KEY": SECRET}


@pytest.mark.parametrize(
    ("command", "settings", "words"),
    [
        ("project list", {"DATABASE_URL": f"mysql://u:{SECRET}@127.0.0.1/x"}, "starts with postgres://"),
        ("project list", {"DATABASE_URL": f"postgres://u:{SECRET}#@127.0.0.1/x"}, "%23 for #"),
        ("project list", {"DATABASE_URL": f"postgres://u:{SECRET}@127.0.0.1:{{port}}/x"}, "cannot be opened"),
        ("project list", S3 | {"S3_ACCESS_KEY": ""}, "LEXISCAN_S3_ACCESS_KEY must be too"),
        ("project list", S3 | {"S3_URL": ""}, "LEXISCAN_S3_URL must be too"),
        ("project list", {"STUDIO_URL": "http://127.0.0.1:{port}", "STUDIO_SECRET": "short"}, "at least 32"),
        ("service site", S3, "Set LEXISCAN_DATABASE_URL, LEXISCAN_BROKER_URL, LEXISCAN_STUDIO_URL"),
        ("project list", {"DEVICE": "gpu"}, "Choose from auto, cpu, cuda"),
        ("backup -", {}, "nothing to back up"),
    ],
)
def test_the_mistake_is_named_and_no_secret_is_shown(tmp_path, command, settings, words):
    installation = Server(tmp_path / "home")
    installation.environment |= {f"LEXISCAN_{name}": value.format(port=free_port()) for name, value in settings.items()}
    done = installation.run(*command.split(), check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert words in done.stderr
    assert SECRET not in done.stderr
    assert "Traceback" not in done.stderr


def test_every_setting_is_documented():
    def named_in(paths):
        return {name for path in paths for name in re.findall(r"LEXISCAN_[A-Z0-9_]*[A-Z]\b", path.read_text())}

    packages = ("annotation", "lexiscan", "models", "training")
    code = [path for package in packages for path in (REPOSITORY / package).rglob("*.py")]
    between_our_processes = {
        f"LEXISCAN_{name}"
        for name in ("GPU_WORKER", "STUDIO_EMPTY", "STUDIO_PASSWORD", "STUDIO_TOKEN", "WORKER_QUEUES")
    }
    assert named_in(code) - named_in(REPOSITORY.glob("docs/*.md")) <= between_our_processes
