"""A small data room, and a stand-in for a language model's server."""

import json
import random
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from annotation.jobs.runner import job_run_here
from annotation.labelling.labels import topics_of
from annotation.models import JobState
from tests.support.projects import ingest
from training.clauses.search import clauses_request
from training.topics.services import topic_retire

PLAIN = "Neither party may assign or transfer this Agreement without the prior written consent of the other party."
WEAK = "Any attempted delegation is of no effect."
"""Over the cut-off, and not likely."""
ODD = "The lighthouse stays with its first keeper for ever."
"""Relevant, and in words that no model takes for it."""
WORDS = "crate pallet invoice lorry depot carton sample label ledger parcel ramp shelf barge kiln".split()  # noqa: SIM905


def contract(seed, *special, length=40):
    """The special sentences stand at 3, 20, 37 and so on: one in each of the screen's passages."""
    chance = random.Random(seed)
    lines = [
        "The {} is kept by the {} beside the {} and the {}.".format(*chance.sample(WORDS, 4)) for _ in range(length)
    ]
    for at, sentence in enumerate(special):
        lines[3 + 17 * at] = sentence
    return "\n\n".join(lines)


def search(project):
    job = job_run_here(clauses_request(project, send=False))
    assert job.state == JobState.DONE, job.message


def data_room(project, contracts, topics=("Anti-Assignment",)):
    """Returns the first topic."""
    for topic in topics_of(project):
        if topic.name not in topics:
            topic_retire(topic)
    for number, text in enumerate(contracts):
        ingest(project, text, f"contract-{number}.txt")
    search(project)
    return next(topic for topic in topics_of(project) if topic.name == topics[0])


def completion(content, tokens=500):
    return 200, {}, json.dumps({"choices": [{"message": {"content": content}}], "usage": {"total_tokens": tokens}})


def marking(words):
    """A model that finds the sentences with these words."""

    def reply(body):
        numbers = [int(n) for n in re.findall(rf"^(\d+)\. .*{words}", body["messages"][1]["content"], re.MULTILINE)]
        return completion(json.dumps({"relevant": bool(numbers), "sentences": numbers}))

    return reply


class ModelServer(ThreadingHTTPServer):
    """`reply` takes a request's body, and returns a status, headers and a body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.requests, self.reply = f"http://127.0.0.1:{self.server_port}/v1", [], marking("lighthouse")
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that has timed out is gone by the time of the reply."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(
            {"path": self.path, "key": self.headers["Authorization"] or self.headers["api-key"], "body": body}
        )
        status, headers, text = self.server.reply(body)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(text.encode())}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
