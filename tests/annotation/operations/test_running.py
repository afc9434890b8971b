"""The default set-up at work and in trouble. The last two tests look back at everything that the others made it do."""

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.support.faults import FaultRun
from tests.support.kills import numbered_contract
from tests.support.server import wait_for
from tests.support.shifts import crowd_faults, crowd_labels
from tests.support.watching import destinations, outside_contacts

MARKER = "zanzibar"


def test_people_at_once_get_no_error_and_no_task_twice(rig, tmp_path):
    slug = rig.server.project("Crowd", [numbered_contract(tmp_path, 100)], retrain_after=0, double_percent=25)
    people = {f"crowd-{number}": rig.server.annotator(slug, f"crowd-{number}") for number in range(6)}
    faults, doubled = crowd_faults(rig.server, slug, crowd_labels(people, 4))
    assert (faults, doubled > 0) == ([], True)


def test_faults_lose_nothing_and_a_poisoned_file_fails_alone(rig, tmp_path):
    run = FaultRun(rig, tmp_path, batch=8, pause=0.5)
    with run.people_labelling():
        run.upload_poison(["POISON takes its process", f"POISON raises with {MARKER}"])
        run.strike("worker", "training")
        run.strike("worker", "ingest")
        run.strike("disk", "ingest", full_seconds=4)
        run.strike("broker", "ingest")
    counts, wrong = run.settle()
    assert wrong == []
    assert (counts["records"], counts["failures"], counts["versions"] > 0) == (run.sent, 2, True)
    (said,) = run.in_full_disk
    assert said.startswith("503 The ")


def test_metrics_add_up_over_all_processes_and_name_nothing(rig):
    def scrape(token):
        return httpx.get(f"{rig.server.url}/metrics", headers={"Authorization": f"Bearer {token}"}, trust_env=False)

    def jobs_of(kind):
        slugs = [project["slug"] for project in rig.server.everything("projects/")]
        return [job for slug in slugs for job in rig.server.everything(f"projects/{slug}/jobs/") if job["kind"] == kind]

    wait_for(lambda: not rig.server.get("projects/demo/reading/")["waiting"], "the demo", seconds=600)
    wait_for(lambda: all(job["finished_at"] for job in jobs_of("read")), "the last job")
    assert scrape("wrong").status_code == 401
    text = scrape("scraper").text
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["lexiscan_job_seconds_count", "read", "done"] == sum(j["state"] == "done" for j in jobs_of("read"))
    assert (values["lexiscan_queue_depth", "read"], values["lexiscan_workers", "scan"]) == (0, 1)
    assert ("lexiscan_sync_lag_seconds",) in values
    assert "demo" not in text.lower()


def test_check_finds_every_running_part(rig):
    parts = ("--only=database", "--only=broker", "--only=storage", "--only=label-studio", "--only=workers")

    def states():
        return [line.split()[0] for line in rig.server.run("check", *parts, check=False).stdout.splitlines()]

    wait_for(lambda: states() == ["ok"] * len(parts), "every part to be back")
    assert httpx.get(f"{rig.server.url}/healthz", trust_env=False).json() == {"status": "ok"}


def test_no_log_holds_a_contracts_words(rig):
    server, studio = rig.server, rig.server.studio_api()
    files = [
        ("file", (f"{MARKER}.txt", f"POISON raises over the {MARKER} deal")),
        ("file", ("a.pdf", f"%PDF {MARKER}")),
    ]
    server.post("projects/demo/documents/", files=files)
    server.api.get(f"projects/demo/pool/?q={MARKER}&page=999")
    server.api.get(f"{server.url}/{MARKER}/?q={MARKER}")
    # Label Studio quotes what it cannot take in its errors.
    assert studio.post("/api/projects/", json={"title": "Bad", "label_config": f"<{MARKER}"}).is_error
    assert studio.get("/api/tasks/", params={"project": MARKER, "query": MARKER}).is_error

    def logs():
        return {path.name: path.read_text() for path in [server.log, *(server.home / "logs").glob("*.log")]}

    wait_for(lambda: "ValueError" in logs()["worker-read.log"], "the fault to be logged")
    assert "answered 404" in logs()["site.log"]
    assert "Traceback" in logs()["label-studio.log"]
    assert [name for name, text in logs().items() if MARKER in text.lower() or "deliver lot" in text] == []


def test_no_process_contacts_an_outside_host_or_looks_up_a_name(rig):
    rtf = [("file", ("letter.rtf", rb"{\rtf1\ansi This Agreement is made between Alpha LLC and Beta Inc.}"))]
    (intake,) = rig.server.post("projects/demo/documents/", files=rtf)["files"]
    assert rig.server.finished("demo", intake["job"])["state"] == "done"
    rig.server.annotator("demo", "watched").next()
    trace = rig.trace.read_text()
    assert ("127.0.0.1", rig.server.studio_api().base_url.port) in destinations(trace)
    assert outside_contacts(trace) == set()


def test_the_watcher_knows_a_contact_when_it_reads_one():
    trace = """
    7 connect(5, {sa_family=AF_INET, sin_port=htons(8000), sin_addr=inet_addr("127.0.0.1")}, 16) = 0
    7 connect(5, {sa_family=AF_INET, sin_port=htons(53), sin_addr=inet_addr("127.0.0.53")}, 16) = 0
    8 connect(6, {sa_family=AF_INET6, sin6_port=htons(443), sin6_flowinfo=htonl(0), inet_pton(AF_INET6, "2001:db8::1"
    """
    assert outside_contacts(trace) == {("127.0.0.53", 53), ("2001:db8::1", 443)}
