"""Many people label at once through the gateway."""

import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Barrier, Event

import httpx


@dataclass
class Shift:
    """What one person was given, and what went wrong."""

    tasks: list = field(default_factory=list)
    seconds: list = field(default_factory=list)
    """From pressing Submit to having the next task."""
    errors: list = field(default_factory=list)


def _work(annotator, count, together, pause, stop):
    """As the browser does: each task is fetched while the one before it is on screen."""
    shift = Shift()
    together.wait()
    try:
        task = annotator.next()
        while task and len(shift.tasks) < count and not stop.is_set():
            shift.tasks.append(task)
            ahead = annotator.next(ahead=1)
            time.sleep(pause)
            began = time.monotonic()
            saved = annotator.submit(task, [(0, len(task["data"]["text"].split()[0]), "PARTY")])
            task = ahead if ahead and saved["next"] == ahead["id"] else annotator.next()
            shift.seconds.append(time.monotonic() - began)
    except httpx.HTTPError as error:
        shift.errors.append(repr(error))
    return shift


def crowd_labels(people, count, pause=0.0, stop=None):
    """Everyone starts in the same instant, and no call is repeated."""
    together, stop = Barrier(len(people)), stop or Event()
    with ThreadPoolExecutor(len(people)) as threads:
        shifts = threads.map(lambda annotator: _work(annotator, count, together, pause, stop), people.values())
        return dict(zip(people, shifts, strict=True))


def crowd_faults(server, project, shifts):
    """Returns the faults, and how many sentences got a second opinion."""
    faults = [error for shift in shifts.values() for error in shift.errors]
    handed = [(name, task) for name, shift in shifts.items() for task in shift.tasks]
    faults += [("task handed out twice", pk) for pk, n in Counter(task["id"] for _, task in handed).items() if n > 1]
    readers = defaultdict(list)
    for name, task in handed:
        readers[task["data"]["text"]].append(name)
    faults += [("sentence", text, names) for text, names in readers.items() if names[2:] or names[:1] == names[1:]]
    doubled = sum(len(names) == 2 for names in readers.values())
    # Each person ends with a task on screen and one ahead, which may have been counted towards the share.
    if doubled > (len(readers) + 3 * len(shifts)) * server.get(f"projects/{project}/")["double_percent"] / 100:
        faults.append(("more second opinions than the project asks for", doubled))
    answers = server.everything(f"projects/{project}/annotations/?page_size=500")
    stored = Counter((one["author"], one["text"]) for one in answers if one["author"] in shifts)
    given = Counter((name, task["data"]["text"]) for name, task in handed)
    return faults + [("answer lost or doubled", key) for key in (stored - given) + (given - stored)], doubled
