"""Times every page and every GET endpoint of the site on 10,000 contracts and 1,000,000 sentences.

python -m benchmarks.pages HOME [--contracts 10000] [--only WORD] [--queries] [--postgresql]

HOME is filled on the first run and kept for later ones. It takes about 750 MB. With --postgresql the tables are on
a server that lives for this run alone.
"""

import argparse
import atexit
import logging
import os
import re
import statistics
import sys
import time
from collections.abc import Callable

from tests.support.stack import Stack

LIMIT_MS = 300
REPEATS = 3
AT_ONCE = 500
# A download takes as long as it is large.
DOWNLOADS = re.compile(r"export/|download|csv|xlsx|jsonl")
SELECTIONS = (
    "page=100",
    "state=unsigned&order=certainty",
    "search=agreement",
    "search=%22governed+by+the+laws%22+terminat",
    "search=zebra",
    "party=limited&order=name",
    "jurisdiction=US&starts_from=2020-01-01&order=ends",
    "amount_min=1000&currency=USD&order=total",
    "standing=in_force&contract_type=lease&role=landlord",
    "topic=Exclusivity&warning=missing_field&assignee=reviewer-1",
)
SEARCHES = {
    "large/contracts/": SELECTIONS,
    "/learning/": ("q=zebra",),
    "/pool/": ("q=zebra",),
    "/documents/": ("name=7",),
}


def build(contracts: int) -> None:
    from django.contrib.auth.models import User
    from django.db import connection

    from annotation.projects.services import project_create
    from tests.support.crowd import Crowd
    from tests.support.projects import run_job

    project = project_create(name="Large", owner=User.objects.create_superuser("admin"))
    crowd = Crowd(project)
    while crowd.made < contracts:
        crowd.add(min(AT_ONCE, contracts - crowd.made))
        print(f"{crowd.made:,} contracts", end="\r", file=sys.stderr)
    run_job(project, "agreement")
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as the server does by itself within minutes


def measure(only: str, show_queries: bool) -> int:
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from annotation.models import Project
    from diligence.records.services import records_poll
    from tests.support.crowd import addresses

    project, client = Project.objects.get(slug="large"), Client(raise_request_exception=False, SERVER_NAME="localhost")
    client.force_login(User.objects.get(username="admin"))
    print(f"{project.documents.count():,} contracts, {project.sentences.count():,} sentences. Medians of {REPEATS}.")
    urls = [url for url in addresses(project) if not DOWNLOADS.search(url)]
    urls += [f"{url}?{query}" for url in urls for end in SEARCHES if url.endswith(end) for query in SEARCHES[end]]
    print("wall ms  CPU ms  queries")
    walls = [report("(the poll for missing records)", lambda: records_poll(project), 1)]
    for url in (url for url in urls if re.search(only, url)):
        with CaptureQueriesContext(connection) as queries:
            status = client.get(url).status_code
        counted = list(queries)
        if status == 200:
            walls.append(report(url, lambda url=url: client.get(url).getvalue(), len(counted)))
        elif status not in (302, 405):
            print(f"Not timed: {url} answers {status}.")
        for query in counted if show_queries else ():
            if float(query["time"]) > 0.02:
                print(f"    {query['time']} s: {query['sql']}")
    slow = sum(wall > LIMIT_MS for wall in walls)
    print(f"{slow} of {len(walls)} took over {LIMIT_MS} ms.")
    return slow


def report(name: str, action: Callable[[], object], queries: int) -> float:
    runs = []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        action()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (1000 * statistics.median(times) for times in zip(*runs, strict=True))
    print(f"{wall:7.0f} {cpu:7.0f} {queries:8}  {name}", flush=True)
    return wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home")
    parser.add_argument("--contracts", type=int, default=10_000)
    parser.add_argument("--only", default="", help="time only the addresses that match this pattern")
    parser.add_argument("--queries", action="store_true", help="print the slow queries of each")
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    if options.postgresql:
        atexit.register((stack := Stack()).stop)
        variables = stack.up("database").environment
        os.environ |= {name: value for name, value in variables.items() if name.startswith("LEXISCAN_DATABASE_")}
    os.environ |= {"LEXISCAN_HOME": options.home, "DJANGO_SETTINGS_MODULE": "lexiscan.site.settings"}

    import django

    django.setup()
    logging.disable(logging.WARNING)

    from annotation.models import Project
    from lexiscan.site.database import migrate_if_behind

    migrate_if_behind()
    if not Project.objects.filter(slug="large").exists():
        build(options.contracts)
    sys.exit(bool(measure(options.only, options.queries)))


if __name__ == "__main__":
    main()
