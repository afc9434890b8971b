"""`lexiscan serve` as a process."""

import signal

import psutil
import pytest

from tests.support.server import Server, free_port, wait_for


def survivors(processes):
    return [process for process in processes if process.is_running() and process.status() != psutil.STATUS_ZOMBIE]


def test_children_that_die_are_started_again(server, digital_contracts):
    project = server.project("Restarts", digital_contracts[:1], retrain_after=0)
    annotator = server.annotator(project, "restarts-1")
    task = annotator.next()
    for child in ("lexiscan_bootstrap", "lexiscan.site.wsgi", "--queues quick"):
        assert server.kill(child)
    wait_for(lambda: server.log.read_text().count("will be started again") >= 3, "the restarts")
    assert annotator.submit(task)["task"] == task["id"]
    assert server.finished(project, server.post(f"projects/{project}/sync/")["id"])["state"] == "done"


def test_only_the_site_and_label_studio_listen_and_only_on_loopback(server):
    sockets = [found for process in survivors(server.descendants()) for found in process.net_connections()]
    listening = {found.laddr for found in sockets if found.status == psutil.CONN_LISTEN}
    assert [address.ip for address in listening] == ["127.0.0.1"] * 2
    assert {found.raddr.ip for found in sockets if found.raddr} <= {"127.0.0.1"}


def test_a_second_server_on_the_same_home_is_refused(server):
    assert "already running" in server.run("serve", "--port", free_port(), check=False).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_behind(server, tmp_path, number):
    other = Server(tmp_path / "home").start("--demo")
    try:
        assert other.admin_password != server.admin_password
        wait_for(lambda: other.get("projects/demo/queue/")["count"], "the demo's first batch")
        processes = other.descendants()
    finally:
        code = other.stop(number)
    assert code == (0 if number == signal.SIGINT else -number)
    wait_for(lambda: not survivors(processes), "the children to end", seconds=60)
