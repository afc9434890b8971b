"""People label while processes are killed at random, and a ledger holds every answer that was acknowledged."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx

from tests.support.server import wait_for
from tests.support.studio import copies_in

TARGETS = {"site": "lexiscan.site.wsgi", "label-studio": "lexiscan_bootstrap", "worker": "--queues quick"}


def persistently(action):
    """As a person does who presses the button again."""

    def attempt():
        try:
            return [action()]
        except httpx.HTTPError:
            return None

    return wait_for(attempt, "a call to get through", seconds=600)[0]


def label_until(stop, annotator, ledger, seed, pause):
    """The ledger has, for each task, its text and the answers given to it in turn. None stands for a skip."""
    chance = random.Random(seed)

    def answer(task, spans):
        persistently(lambda: annotator.submit(task, spans or (), was_cancelled=spans is None))
        ledger.setdefault(task["id"], (task["data"], []))[1].append(spans)

    while not stop.wait(pause) and (task := persistently(annotator.next)):
        assert task["id"] not in ledger, "A task that was answered came back."
        first_word = len(task["data"]["text"].split()[0])
        answer(task, None if chance.random() < 0.1 else [[0, first_word, "PARTY"]])
        if chance.random() < 0.3:
            answer(task, [[0, first_word, "TERM"]])


def sync_until(stop, server, project):
    while not stop.wait(2):
        persistently(lambda: server.post(f"projects/{project}/sync/"))


def label_under_fire(server, project, annotators, victims, kill, *, seed=0, pause=0.3):
    """Each victim is killed at a random moment after an answer has got through. Returns a ledger for each person."""
    chance, stop, ledgers = random.Random(seed), Event(), {name: {} for name in annotators}

    def answers():
        for work in working:
            assert not work.done(), work.result()
        return sum(map(len, ledgers.values()))

    with ThreadPoolExecutor(len(annotators) + 1) as threads:
        working = [threads.submit(sync_until, stop, server, project)]
        for name, annotator in annotators.items():
            working.append(threads.submit(label_until, stop, annotator, ledgers[name], f"{seed} {name}", pause))
        try:
            for victim in victims:
                before = answers()
                wait_for(lambda before=before: answers() > before + 1, "labelling to go on", seconds=600)
                time.sleep(chance.uniform(0, 1.5))
                wait_for(lambda victim=victim: kill(TARGETS[victim]), f"the {victim} to be running")
        finally:
            stop.set()
        for work in working:
            work.result()
    return ledgers


def synced(server, project):
    def attempt():
        job = persistently(lambda: server.post(f"projects/{project}/sync/"))
        job = persistently(lambda: server.finished(project, job["id"]))
        return job if job["state"] == "done" else None

    return wait_for(attempt, "a sync to succeed", seconds=600)


def discrepancies(server, project, title, ledgers):
    """Whatever differs between the ledgers, our history of each answer, and Label Studio's copies."""
    synced(server, project)
    stored = server.everything(f"projects/{project}/annotations/")
    history = [
        (answer["author"], answer["text"], answer["id"], answer["outcome"], answer["start"], answer["spans"])
        for sentence in {answer["sentence"] for answer in stored}
        for answer in server.get(f"projects/{project}/review/{sentence}/")["history"]
    ]
    held = {}
    for author, text, _, outcome, start, spans in sorted(history):
        marks = [[first - start, stop - start, label] for first, stop, label in spans]
        held.setdefault((author, text), []).append(marks if outcome == "labelled" else None)
    given = {(name, data["text"]): answers for name, own in ledgers.items() for data, answers in own.values()}
    faults = [(key, given.get(key), held.get(key)) for key in given | held if given.get(key) != held.get(key)]

    _, copies = copies_in(server.studio_api(), title)
    keys = [copy["data"]["key"] for copy in copies]
    faults += [("doubled task", key) for key in keys if keys.count(key) > 1]
    counts = {copy["data"]["key"]: len(copy["annotations"]) for copy in copies}
    answered = [data["key"] for own in ledgers.values() for data, _ in own.values()]
    return faults + [("annotations on the copy", key, counts.get(key)) for key in answered if counts.get(key) != 1]


def numbered_contract(folder, sentences):
    path = folder / "clauses.txt"
    path.write_text(
        "\n\n".join(f"Clause {n} obliges the Supplier to deliver lot {n} on time." for n in range(sentences))
    )
    return path
