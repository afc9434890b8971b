"""`lexiscan serve`: the whole product on one machine."""

import signal
import socket
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import httpx
from django.conf import settings
from django.core import checks
from filelock import FileLock, Timeout

from annotation.accounts.people import first_admin_create
from annotation.errors import RefusedError
from annotation.job_registry import Queue
from annotation.jobs.queues import runnable_jobs
from annotation.jobs.services import jobs_recover
from annotation.operations.serving.children import scheduler_child, site_child, studio_child, worker_children
from annotation.operations.serving.ports import PortError, as_url_host, listen, listens_everywhere, own_host_names
from annotation.operations.serving.standby import Standby
from annotation.operations.serving.supervisor import Supervisor
from annotation.studio.embedded import studio_announce, studio_install
from lexiscan.site.celery import broker_prepare
from lexiscan.site.storage import storage_prepare

CHECK_SECONDS = 0.25
GIVE_UP_AFTER_DEATHS = 3

Say = Callable[[str], None]


def serve(*, host: str, port: int, demo: bool, say: Say) -> None:
    if settings.STUDIO_URL:
        raise RefusedError("LEXISCAN_STUDIO_URL is set, so each part runs alone: see `lexiscan service --help`.")
    try:
        alone = FileLock(settings.HOME / "serve.lock", blocking=False)
        with listen(host, port) as site, listen("127.0.0.1", 0) as studio, alone:
            _prepare(demo=demo, say=say)
            _supervise(host, site, studio, say)
    except PortError as error:
        raise RefusedError(str(error)) from error
    except Timeout as error:
        raise RefusedError(f"Another `lexiscan serve` is already running on {settings.HOME}.") from error


def _prepare(*, demo: bool, say: Say) -> None:
    for problem in checks.run_checks(tags=["programs"]):
        say(f"{problem.msg} {problem.hint}")
    storage_prepare()
    studio_install(say)
    broker_prepare(list(Queue))
    jobs_recover(blame=False)
    # A worker that was stopped may have held a message; this has the first sweep send it again.
    runnable_jobs().update(sent_at=None)
    if demo:
        # Imported late: the readers' libraries would stay in this process for as long as the site runs.
        from annotation.demo.services import demo_create

        demo_create()


def _supervise(host: str, site: socket.socket, studio: socket.socket, say: Say) -> None:
    everywhere = listens_everywhere(site)
    url = f"http://{'localhost' if everywhere else as_url_host(host)}:{site.getsockname()[1]}"
    studio_port = studio.getsockname()[1]
    standby = Standby(worker_children())
    children = [
        studio_child(studio),
        site_child(site, own_host_names() if everywhere else [as_url_host(host)]),
        scheduler_child(),
        *standby.workers.values(),
    ]
    supervisor = Supervisor(children, logs=settings.HOME / "logs", say=say)
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    studio_announce(studio_port)
    try:
        if _start(supervisor, [f"{url}/healthz", f"http://127.0.0.1:{studio_port}/health"], stopping):
            _greet(settings.PUBLIC_URL or url, say)
        while not stopping.wait(CHECK_SECONDS):
            standby.adjust()
            supervisor.keep_running()
    finally:
        supervisor.stop()
        jobs_recover(blame=False)


def _start(supervisor: Supervisor, health_urls: list[str], stopping: threading.Event) -> bool:
    with httpx.Client(timeout=CHECK_SECONDS * 4, trust_env=False) as client, ThreadPoolExecutor() as threads:

        def answers(url: str) -> bool:
            try:
                return client.get(url).is_success
            except httpx.TransportError:
                return False

        while not stopping.wait(CHECK_SECONDS):
            supervisor.keep_running()
            for child in supervisor.children:
                if child.quick_deaths >= GIVE_UP_AFTER_DEATHS:
                    raise RefusedError(f"{child.name} cannot start. Its log is {supervisor.log_of(child)}")
            if all(threads.map(answers, health_urls)):
                return True
    return False


def _greet(url: str, say: Say) -> None:
    if first := first_admin_create():
        admin, password = first
        say(f"Log in as {admin} with the password {password}")
        say(f"It is shown only now. If you lose it, run `lexiscan changepassword {admin}`.")
    say(f"LexiScan is ready at {url}  (Ctrl-C stops it)")
