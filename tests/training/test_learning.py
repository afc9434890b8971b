import pytest

from annotation.labelling.queue.waiting import requested, unopened
from annotation.models import Role
from tests.support.projects import ingest, person, run_job
from training.models import EvaluationStatus
from training.sampling.plan import strategy_of

PAGE, API = "/projects/deals/learning/", "/api/v1/projects/deals/"


def quality(f1, marks=80):
    return {"all": {"f1": {"value": f1, "low": f1 - 0.05, "high": f1 + 0.05}, "entities": marks}}


def add_version(project, labels, scored, architecture="bilstm-crf"):
    number = project.versions.count() + 1
    snapshot = project.snapshots.create(
        digest=str(number), labels=[], examples=labels, examples_by_people=labels, labelling_seconds=6 * labels
    )
    run = project.runs.create(snapshot=snapshot, architecture=architecture)
    project.versions.create(number=number, run=run, quality=scored)


@pytest.mark.parametrize(
    ("scores", "marks", "verdict", "words"),
    [
        ([0.7, 0.75, 0.8], 80, "paying", "added about 5.0 points"),
        ([0.8, 0.801, 0.802], 80, "stopped paying", "by +0.1 points"),
        ([0.8, 0.8, 0.8], 5, "too early", "too early"),
    ],
)
def test_the_page_and_the_api_give_the_curve_and_its_advice(project, admin_client, scores, marks, verdict, words):
    EvaluationStatus.objects.create(
        project=project, last_answer=1, sentences=1, entities=marks, families=1, starter_quality=quality(0.6)
    )
    for labels, f1 in zip([100, 200, 400], scores, strict=True):
        add_version(project, labels, quality(f1, marks))
    add_version(project, 400, quality(0.9), "transformer")
    add_version(project, 450, {})
    curve = admin_client.get(f"{API}learning/").json()
    assert curve["verdict"] == verdict
    shown = [(point["version"], point["labels"], point["seconds"]) for point in curve["points"]]
    assert shown == [(None, 0, 0), (1, 100, 600), (2, 200, 1200), (3, 400, 2400)]
    page = admin_client.get(PAGE).text
    assert words in page
    assert page.count('<svg class="chart"') == 2


def test_an_admin_searches_queues_and_changes_the_strategy_on_the_page(project, admin_client):
    assert "appears once some of the test set is labelled" in admin_client.get(PAGE).text
    ingest(project, "The <b>buyer</b> pays on delivery.\n\nThe seller ships by sea.")
    run_job(project, "sample")
    page = admin_client.get(PAGE, {"q": "<b>buyer"}).text
    assert "<b>buyer" not in page
    assert unopened(project).first().reason in page
    queue_it = f"{PAGE}request/{project.sentences.first().pk}/"
    assert queue_it in page
    admin_client.post(queue_it)
    assert "Queued by admin" in admin_client.get(PAGE).text
    admin_client.post(f"{PAGE}withdraw/{requested(project).get().pk}/")
    assert not requested(project).exists()
    assert "Search for 1 to" in admin_client.get(PAGE, {"q": "a " * 20}).text
    admin_client.post(f"{PAGE}strategy/", {"strategy": "margin"})
    assert strategy_of(project) == "margin"
    assert project.jobs.filter(kind="sample", state="queued").exists()


def test_the_api_does_the_same(demo, admin_client):
    def send(method, path, **data):
        return getattr(admin_client, method)(f"{API}{path}", data, content_type="application/json")

    found = admin_client.get(f"{API}pool/", {"q": "governed"}).json()[0]
    assert send("post", "requests/", sentences=[found["id"]]).status_code == 201
    assert send("post", "requests/", sentences=[found["id"]]).json()["error"]["code"] == "refused"
    (task,) = admin_client.get(f"{API}requests/").json()["results"]
    assert task["text"] == found["text"]
    assert send("delete", f"requests/{task['id']}/").status_code == 204
    assert send("put", "strategy/", strategy="entropy").json() == {"strategy": "entropy"}
    assert send("put", "strategy/", strategy="best").status_code == 400
    assert admin_client.get(f"{API}pool/").status_code == 400


def test_reviewers_look_and_only_admins_change(demo, client):
    sentence = demo.sentences.first().pk
    client.force_login(person(demo, "reviewer", Role.REVIEWER))
    assert {client.get(path).status_code for path in (PAGE, f"{API}learning/", f"{API}pool/?q=the")} == {200}
    changes = (f"{PAGE}request/{sentence}/", f"{PAGE}strategy/", f"{PAGE}withdraw/1/", f"{API}requests/")
    assert {client.post(path).status_code for path in changes} == {403}
    client.force_login(person(demo, "annotator"))
    assert {client.get(path).status_code for path in (PAGE, f"{API}learning/", f"{API}pool/?q=the")} == {403}
