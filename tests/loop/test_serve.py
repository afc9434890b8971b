"""`lexiscan serve` as a process."""

import signal
from contextlib import suppress

import psutil

from tests.support.server import Server, free_port, wait_for, wait_for_end


def test_children_that_die_are_started_again(server, digital_contracts):
    project = server.project("Restarts", digital_contracts[:1], retrain_after=0)
    annotator = server.annotator(project, "restarts-1")
    task = annotator.next()
    restarts = server.log.read_text().count("will be started again")
    for child in ("lexiscan_bootstrap", "lexiscan.site.wsgi", "--queues quick", "service scheduler"):
        assert server.kill(child)
    wait_for(lambda: server.log.read_text().count("will be started again") >= restarts + 4, "the restarts")
    assert annotator.submit(task)["task"] == task["id"]
    assert server.finished(project, server.post(f"projects/{project}/sync/")["id"])["state"] == "done"


def test_only_the_site_and_label_studio_listen_and_only_on_loopback(server):
    sockets = []
    for process in server.descendants():
        with suppress(psutil.NoSuchProcess):
            sockets += process.net_connections()
    listening = {found.laddr for found in sockets if found.status == psutil.CONN_LISTEN}
    assert [address.ip for address in listening] == ["127.0.0.1"] * 2
    assert {found.raddr.ip for found in sockets if found.raddr} <= {"127.0.0.1"}


def test_a_second_server_on_the_same_home_is_refused(server):
    assert "already running" in server.run("serve", "--port", free_port(), check=False).stderr


def test_an_idle_worker_ends_and_the_next_job_starts_another_and_no_process_is_left_behind(server, tmp_path):
    def workers():
        with suppress(psutil.NoSuchProcess):
            return [process for process in other.descendants() if "--queues" in process.cmdline()]
        return [None]

    other = Server(tmp_path / "home")
    other.environment["LEXISCAN_WORKER_IDLE_SECONDS"] = "2"
    other.start()
    try:
        assert (other.admin_password != server.admin_password, workers()) == (True, [])
        project = other.post("projects/", json={"name": "Idle"})["slug"]
        for _ in range(2):
            wait_for(lambda: not workers(), "the worker to end")
            assert other.finished(project, other.post(f"projects/{project}/sync/")["id"])["state"] == "done"
        processes = other.descendants()
    finally:
        code = other.stop()
    assert (code, "started again" in other.log.read_text()) == (0, False)
    wait_for_end(processes)


def test_no_process_outlives_a_server_that_is_killed(tmp_path):
    other = Server(tmp_path / "home").start("--demo")
    try:
        wait_for(lambda: other.get("projects/demo/reading/")["read"], "a worker to be at work")
        processes = other.descendants()
    finally:
        other.stop(signal.SIGKILL)
    wait_for_end(processes)
