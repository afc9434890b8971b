"""After a deletion, no file of a running installation holds the text, Label Studio's database included."""

import select
import socket
import threading
import uuid
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest

from tests.support.server import wait_for
from tests.support.traces import files_with


def labelled_project(server, name, folder):
    """Returns its slug, and a marker for each of its two contracts."""
    markers = [f"Zq{uuid.uuid4().hex[:12]} Holdings" for _ in range(2)]
    texts = (
        f"This lease is made by {markers[0]} Ltd on 1 May 2024.\n\n{markers[0]} Ltd may terminate on a merger.",
        f"The borrower, {markers[1]} Inc., shall repay $900 within two years.",
    )
    files = [folder / "lease.txt", folder / "loan.txt"]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    return server.project(name, files, retrain_after=0, audit_percent=0), markers


def delete(server, path, confirm):
    return server.api.delete(path, params={"confirm": confirm}).raise_for_status().json()


def erased(server, deletion):
    return wait_for(lambda: server.get(f"deletions/{deletion['id']}/")["erased_at"], "the erasure")


def first_contract(server, slug):
    number = server.get(f"projects/{slug}/documents/?name=lease")["results"][0]["id"]
    return f"projects/{slug}/documents/{number}/", number


def test_a_contract_and_then_its_project_leave_every_file(server, tmp_path):
    slug, (lease, loan) = labelled_project(server, "Erasure", tmp_path)
    annotator = server.annotator(slug, "erasure-1")
    while task := annotator.next():
        start = task["data"]["text"].index("Zq")
        mark = {"start": start, "end": start + len(lease), "labels": ["PARTY"]}
        mark["text"] = task["data"]["text"][start : mark["end"]]
        result = [{"from_name": "label", "to_name": "text", "type": "labels", "value": mark}]
        annotator.call("POST", f"tasks/{task['id']}/drafts", {"result": result}).raise_for_status()
        annotator.submit(task, result=result)
    assert server.finished(slug, server.post(f"projects/{slug}/sync/")["id"])["state"] == "done"
    assert server.finished(slug, server.post(f"projects/{slug}/train/")["id"])["state"] == "done"
    assert {path.split("/")[0] for path in files_with(lease, server.home)} >= {"database", "files", "studio"}

    deletion = delete(server, *first_contract(server, slug))
    assert deletion["trained_models"] == ["erasure-1"]
    erased(server, deletion)
    assert files_with(lease, server.home) == []
    assert len(server.everything(f"projects/{slug}/annotations/")) == 1
    assert any(path.startswith("studio/") for path in files_with(loan, server.home))

    erased(server, delete(server, f"projects/{slug}/", slug))
    assert files_with(loan.split()[0], server.home) == files_with(lease.split()[0], server.home) == []


@pytest.fixture(scope="package")
def line(server):
    """A way to the server's Label Studio that can be cut. It stays, since deletions come back for a second pass."""
    studio = server.studio_api().base_url

    class Relay(BaseRequestHandler):
        def handle(self):
            with socket.create_connection((studio.host, studio.port)) as far:
                other = {self.request: far, far: self.request}
                while (data := (end := select.select(other, [], [])[0][0]).recv(65536)) and not relay.cut:
                    other[end].sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.cut, relay.daemon_threads = False, True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield relay
        relay.shutdown()


def test_a_teams_own_label_studio_is_cleared_once_it_answers_again(server, line, tmp_path):
    """The built-in one stands in for it: a real Label Studio, reached by address and token."""
    slug, (lease, loan) = labelled_project(server, "Erasure elsewhere", tmp_path)
    studio = server.studio_api()
    token = studio.headers["Authorization"].removeprefix("Token ")
    address = f"http://127.0.0.1:{line.server_address[1]}"
    connecting = server.api.put(f"projects/{slug}/studio/", json={"url": address, "token": token})
    server.finished(slug, connecting.raise_for_status().json()["id"])

    def held():
        copies = [p for p in studio.get("/api/projects/").json()["results"] if "Erasure elsewhere" in p["title"]]
        return "".join(studio.get("/api/tasks/", params={"project": copy["id"]}).text for copy in copies)

    assert lease in held()
    line.cut = True
    deletion = delete(server, *first_contract(server, slug))
    wait_for(lambda: "does not answer" in server.get(f"deletions/{deletion['id']}/")["problem"], "the first try")
    line.cut = False
    erased(server, deletion)
    assert (lease in held(), loan in held()) == (False, True)
    erased(server, delete(server, f"projects/{slug}/", slug))
    assert held() == ""
