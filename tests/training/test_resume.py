import shutil
import subprocess
import sys

from annotation.demo.services import CONTRACTS
from tests.support.server import Server

# The command as it is, but for a checkpoint after every step and a kill -9 in the middle.
KILLED_HALF_WAY = """
import os, signal
from dataclasses import replace
from lexiscan.cli import main
from models.tagging.contextual import training

def learn_until_killed(*data, on_progress, settings, learner=training.Learner, **more):
    def watch(progress):
        on_progress(progress)
        if progress.done > 0.5:
            os.kill(os.getpid(), signal.SIGKILL)
    return learner(*data, on_progress=watch, settings=replace(settings, checkpoint_seconds=0), **more)

training.Learner = learn_until_killed
main()
"""
ONLY_THE_REST = """
from lexiscan.cli import main
from models.tagging.bilstm.checkpoint import Checkpoint

def resume(*arguments, resume=Checkpoint.resume):
    state = resume(*arguments)
    assert state.curve or state.losses, "It started afresh."
    return state

Checkpoint.resume = resume
main()
"""


def test_a_killed_run_resumes_on_another_disk_and_makes_the_model_of_an_unbroken_one(tmp_path):
    broken, unbroken = Server(tmp_path / "broken"), Server(tmp_path / "unbroken")
    (tmp_path / "register.csv").write_text("file,jurisdiction\nmutual-nda,California\nconsulting,New York\n")
    broken.run("project", "create", "deals")
    broken.run("ingest", "deals", CONTRACTS)
    broken.run("import", "deals", tmp_path / "register.csv")
    shutil.copytree(broken.home, unbroken.home)

    killed = subprocess.run(
        [sys.executable, "-c", KILLED_HALF_WAY, "train", "deals"], env=broken.environment, check=False
    )
    assert killed.returncode == -9
    (checkpoint,) = (broken.home / "files").glob("projects/*/checkpoints/*/*")
    shutil.rmtree(broken.home / "cache")
    resumed = subprocess.run(
        [sys.executable, "-c", ONLY_THE_REST, "train", "deals"], env=broken.environment, check=False
    )
    assert resumed.returncode == 0

    assert unbroken.run("train", "deals").stdout == "1\n"
    models = []
    for home in (broken, unbroken):
        home.run("models", "deals", "--export", "1", home.home / "model")
        models.append({file.name: file.read_bytes() for file in (home.home / "model").iterdir()})
    assert models[0] == models[1]
    assert not checkpoint.exists()
