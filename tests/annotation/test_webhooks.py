"""Events, as a receiver on loopback gets them."""

import hmac
import json
from base64 import b64decode, b64encode
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from django.test import Client
from django.utils import timezone

from annotation.job_registry import Queue
from annotation.jobs.queues import due_jobs
from annotation.jobs.runner import job_run_next
from annotation.models import Role
from annotation.models.jobs import PollSchedule
from annotation.models.webhooks import Delivery
from annotation.webhooks import sending
from diligence.review.services import contract_sign
from tests.site.world import SECRET, furnish
from tests.support.projects import ingest, person
from training.registry.services import model_promote

API = "/api/v1/projects/deals/webhooks/"


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.statuses.pop(0) if server.statuses else 204)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got = []
        server.statuses = []
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def add(client, url, **more):
    return client.post(API, {"url": url, **more}, content_type="application/json")


def deliver(project):
    sending.webhooks_poll(project)
    while job_run_next(due_jobs(Queue.QUICK).filter(kind="webhook")):
        pass


def outcomes():
    return list(Delivery.objects.order_by("pk").values_list("state", "attempts", "problem"))


def test_each_event_arrives_once_signed_and_without_a_contracts_name_or_words(
    project, admin_client, admin_user, receiver
):
    key = b64decode(add(admin_client, receiver.url).json()["secret"].removeprefix("whsec_"))
    values = furnish(project, name=SECRET)
    document = project.documents.get(pk=values["document"])
    contract_sign(document, signed_off=True, by=admin_user, revision=document.contract.revision)
    model_promote(project.versions.get(), ["PARTY"])
    deliver(project)
    deliver(project)

    events = {event["type"]: event["data"] for event in (json.loads(body) for _, body in receiver.got)}
    assert list(events) == ["record.finished", "job.failed", "contract.signed_off", "model.promoted"]
    assert len(receiver.got) == 4
    assert events["record.finished"]["contract"] == events["contract.signed_off"]["contract"] == document.pk
    assert (events["job.failed"]["kind"], events["model.promoted"]["labels"]) == ("read", ["PARTY"])
    for headers, body in receiver.got:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        assert headers["webhook-signature"] == f"v1,{b64encode(hmac.digest(key, signed, 'sha256')).decode()}"
        assert SECRET.encode() not in body
    document.delete()
    assert Delivery.objects.count() == 2


def test_a_refused_event_is_tried_again_under_its_id_and_holds_up_no_other(project, admin_client, receiver):
    add(admin_client, receiver.url, events=["record.finished"])
    PollSchedule.objects.create(project=project, polled_at=timezone.now(), due_at=timezone.now() + timedelta(hours=1))
    receiver.statuses = [307]
    for text in ("The first deal.", "The second deal.", b"%PDF-1.4 cut short"):
        ingest(project, text)
    deliver(project)
    deliver(project)
    assert outcomes() == [("waiting", 1, "It answered 307."), ("delivered", 1, "")]
    assert PollSchedule.objects.get().due_at == Delivery.objects.get(state="waiting").due_at
    Delivery.objects.update(due_at=timezone.now())
    deliver(project)
    assert outcomes()[0] == ("delivered", 2, "")
    assert receiver.got[0][0]["webhook-id"] == receiver.got[2][0]["webhook-id"]


def test_a_receiver_that_is_down_is_called_once_a_turn_and_given_up_after_days(project, admin_client, unused_port):
    add(admin_client, f"http://127.0.0.1:{unused_port}/")
    ingest(project, "The first deal.")
    Delivery.objects.update(created_at=timezone.now() - sending.GIVE_UP_AFTER)
    ingest(project, "The second deal.")
    deliver(project)
    assert outcomes() == [("failed", 1, "It cannot be reached."), ("waiting", 0, "It cannot be reached.")]
    assert "It cannot be reached." in admin_client.get("/projects/deals/webhooks/").text


def test_a_projects_admin_reaches_only_addresses_that_the_site_lists(project, settings, receiver):
    client = Client()
    client.force_login(person(project, "admin-1", Role.ADMIN))
    settings.WEBHOOK_URLS = [receiver.url]
    assert add(client, f"{receiver.url}/../other").status_code == 403
    assert [
        add(client, url).status_code for url in ("ftp://127.0.0.1/", "http://a:b@127.0.0.1/", "http://127.0.0.1:x/")
    ] == [400] * 3
    first = add(client, receiver.url).json()
    client.post("/projects/deals/webhooks/add/", {"url": receiver.url, "events": "job.failed"})
    assert client.get(API).json()["results"] == [first | {"events": ["job.failed"]}]
    for _ in range(2):
        client.post(f"{API}{first['id']}/test/")
    settings.WEBHOOK_URLS = []
    deliver(project)
    assert (outcomes(), receiver.got) == ([("waiting", 1, "The site no longer allows this address.")], [])
