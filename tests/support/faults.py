"""Contracts are uploaded, people label, and models train, while parts fail. What was acknowledged must be there."""

import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import httpx

from tests.support.kills import discrepancies, label_until, numbered_contract, persistently
from tests.support.server import wait_for

QUEUES = {"ingest": "read", "sync": "quick", "training": "train"}
POISONS = ("POISON takes its process", "POISON takes its worker", "POISON raises")
PATIENCE = 600
# Straight from the database, since asking the API for a record that is missing would make it.
STOCK = """
import json
from django.db.models import Count
from annotation.models import Document, Job
documents = Document.objects.filter(project__slug={slug!r}).annotate(count=Count("texts"))
print(json.dumps([
    list(documents.values("id", "name", "state", "error", "count", "record")),
    list(Job.objects.filter(project__slug__in=[{slug!r}, {desk!r}]).values("kind", "state", "message")),
]))
"""


def contract(number, clauses=120):
    chance = random.Random(number)
    head = f"This Agreement is made on March 4, 2024 between Vendor {number} LLC and Buyer Inc."
    terms = (f"The Vendor shall deliver lot {chance.getrandbits(40)} for ${n + 1},000." for n in range(clauses))
    return "\n\n".join([head, *terms]).encode()


class FaultRun:
    def __init__(self, rig, folder, *, batch=20, pause=3.0):
        self.rig, self.server, self.batch, self.pause = rig, rig.server, batch, pause
        quiet = {"retrain_after": 0, "audit_percent": 0}
        self.intake = self.server.post("projects/", json={"name": "Intake", **quiet})["slug"]
        self.desk = self.server.project("Desk", [numbered_contract(folder, 3000)], **quiet)
        self.people = {name: self.server.annotator(self.desk, name) for name in ("annotator-1", "annotator-2")}
        self.ledgers = {name: {} for name in self.people}
        self.accepted, self.sent, self.trainings = {}, 0, set()
        self.struck = Counter()
        self.in_full_disk = Counter()

    @contextmanager
    def people_labelling(self):
        stop = Event()
        with ThreadPoolExecutor(len(self.people)) as threads:
            working = [
                threads.submit(label_until, stop, annotator, self.ledgers[name], name, self.pause)
                for name, annotator in self.people.items()
            ]
            try:
                self._until(lambda: sum(map(len, self.ledgers.values())) >= 6, "the first answers")
                yield
            finally:
                stop.set()
            self._until(lambda: all(work.done() for work in working), "people to stop")
            for work in working:
                work.result()

    def _until(self, condition, what):
        def attempt():
            self.rig.tend()
            try:
                return condition()
            except httpx.HTTPError:
                return None

        return wait_for(attempt, what, PATIENCE)

    def _files(self, poisons=()):
        contents = {f"good-{self.sent + n}.txt": contract(self.sent + n) for n in range(self.batch)}
        self.sent += self.batch
        files = [*contents.items()]
        for place, poison in enumerate(poisons, 1):
            files.insert(3 * place, (f"poison-{place}.txt", poison.encode()))
        return [("file", file) for file in files]

    def _upload(self, files):
        """Returns the last job. Like any program, it sends the files again until they are acknowledged."""
        intakes = persistently(lambda: self.server.post(f"projects/{self.intake}/documents/", files=files))["files"]
        self.accepted |= {intake["document"]: intake["name"] for intake in intakes}
        return intakes[-1]["job"]

    def upload_poison(self, poisons=POISONS):
        self._upload(self._files(poisons))

    def _job(self, job):
        return self.server.get(f"projects/{self.desk}/jobs/{job}/")

    def _under_way(self, activity, threads):
        """Start the activity, and return as soon as it has been seen at work."""
        if activity == "ingest":
            before = self._until(lambda: self.server.get(f"projects/{self.intake}/reading/"), "the site")
            uploads = [self._files(), self._files()]
            sending = threads.submit(lambda: list(map(self._upload, uploads)))

            def first_read():
                if sending.done():
                    sending.result()
                return self.server.get(f"projects/{self.intake}/reading/")["read"] > before["read"]

            self._until(first_read, "reading to begin")
            return

        def seen_running():
            job = self.server.post(f"projects/{self.desk}/{'sync' if activity == 'sync' else 'train'}/")
            while job["state"] == "queued" or (activity == "training" and not (job["finished_at"] or job["progress"])):
                time.sleep(0.02 if activity == "sync" else 0.3)
                self.rig.tend()
                job = self._job(job["id"])
            if activity == "training":
                self.trainings.add(job["id"])
            return job["state"] == "running"

        if activity == "sync" or not self._until(self._training_states, "the site")["running"]:
            self._until(seen_running, f"the {activity} to run")

    def _training_states(self):
        states = Counter({"running": 0})
        for job in map(self._job, self.trainings):
            states[job["state"]] += 1
        return states

    def strike(self, part, activity, *, full_seconds=15):
        with ThreadPoolExecutor(1) as threads:
            self._under_way(activity, threads)
            if part == "disk":
                self._fill_disk(full_seconds)
            else:
                self.rig.kill(part, QUEUES[activity])
            self.struck[part, activity] += 1
            self._until(threads.submit(int).done, "the uploads")
        answers = sum(map(len, self.ledgers.values()))
        self._until(lambda: sum(map(len, self.ledgers.values())) > answers, "labelling to go on")

    def _fill_disk(self, seconds):
        files = self._files()
        with self.rig.disk_full():
            try:
                answer = self.server.api.post(f"projects/{self.intake}/documents/", files=files, timeout=30)
                said = answer.json().get("error", {}).get("message", "") if answer.status_code != 500 else ""
                self.in_full_disk[f"{answer.status_code} {said}".strip()] += 1
            except httpx.TransportError:
                self.in_full_disk["no answer"] += 1
            time.sleep(seconds)
        self._until(lambda: self.server.api.get(f"{self.server.url}/healthz").is_success, "the site")
        self._upload(files)

    def settle(self):
        """Wait for the end of all work. Returns the counts, and whatever is wrong."""
        intake_jobs = f"projects/{self.intake}/jobs/"
        self._until(lambda: not self.server.get(f"projects/{self.intake}/reading/")["waiting"], "the reading")
        self._until(lambda: all(self._job(job)["finished_at"] for job in self.trainings), "the training")
        # A record that could not be made with the reading is caught up by a job.
        self._until(lambda: all(job["finished_at"] for job in self.server.everything(intake_jobs)), "the records")
        stock = STOCK.format(slug=self.intake, desk=self.desk)
        documents, jobs = json.loads(self.server.run("shell", "--no-imports", "-c", stock).stdout)
        held = {document["id"]: document for document in documents}
        wrong = [("lost", name) for pk, name in self.accepted.items() if held.get(pk, {}).get("name") != name]
        wrong += [("doubled", name) for name, n in Counter(one["name"] for one in documents).items() if n > 1]
        for document in documents:
            if document["name"].startswith("poison"):
                sound = document["state"] == "failed" and "tried 3 times" in document["error"]
            else:
                sound = (document["state"], document["count"], bool(document["record"])) == ("read", 1, True)
            wrong += [] if sound else [("document", document)]
        wrong += [("training", job) for job in jobs if (job["kind"], job["state"]) == ("train", "failed")]
        wrong += discrepancies(self.server, self.desk, "LexiScan: Desk", self.ledgers)
        counts = {
            "faults": self.struck.total(),
            "accepted": len(self.accepted),
            "records": sum(bool(document["record"]) for document in documents),
            "failures": sum(document["state"] == "failed" for document in documents),
            "answers": sum(len(given) for ledger in self.ledgers.values() for _, given in ledger.values()),
            "versions": self.server.get(f"projects/{self.desk}/models/")["count"],
        }
        return counts, wrong
