import json

import pytest
from django.urls import reverse
from rest_framework.test import APIClient

from annotation.errors import RefusedError
from annotation.labelling.assignment import task_next
from annotation.labelling.cases import label_errors_replace, last_revision
from annotation.labelling.gold.entities import gold_labels
from annotation.models import Role, Split
from annotation.projects.services import label_add, label_retire, project_update
from annotation.review.entities import brief_of, sentence_adjudicate
from models.text.spans import Span
from tests.support.projects import answer, ingest, person
from training.evaluation.entities import EntityEvaluator

PARTY, TERM = [(0, 4, "PARTY")], [(0, 4, "TERM")]


@pytest.fixture
def tasks(project):
    """One sentence, open for two people."""
    ingest(project, "Acme <script>pays</script> on time.")
    project_update(project, double_percent=100)
    people = [person(project, "annotator-1"), person(project, "annotator-2")]
    return [task_next(project, user) for user in people]


@pytest.fixture
def disputed(tasks):
    answer(tasks[0], PARTY)
    answer(tasks[1], TERM)
    return tasks[0].sentence


@pytest.fixture
def reviewer(project):
    return person(project, "reviewer-1", Role.REVIEWER)


def learned(project):
    return [(truth.origin, [span[:3] for span in truth.spans]) for truth in gold_labels(project)]


def concerns(project):
    return list(project.cases.values_list("concern", flat=True))


def test_a_dispute_is_not_trained_on_until_it_is_decided(project, tasks, disputed, reviewer):
    assert (concerns(project), learned(project)) == (["dispute"], [])
    sentence_adjudicate(project, disputed, spans=[[0, 5, "JUR"]], by=reviewer)
    assert (concerns(project), learned(project)) == ([], [("adjudicated", [(0, 4, "JUR")])])
    answer(tasks[0], [])
    sentence_adjudicate(project, disputed, spans=TERM, by=reviewer)
    assert (concerns(project), learned(project)) == ([], [("adjudicated", TERM)])
    assert len(brief_of(project, disputed).history) == 5


def test_a_dispute_ends_when_its_cause_does(project, tasks, disputed):
    answer(tasks[1], [*PARTY, (5, 6, "TERM")])
    label_retire(project.labels.get(name="TERM"))
    assert (concerns(project), learned(project)) == ([], [("person", PARTY)])
    label_add(project, name="TERM")
    assert concerns(project) == ["dispute"]
    answer(tasks[1], PARTY)
    assert (concerns(project), learned(project)) == ([], [("person", PARTY)])


def test_an_answer_that_was_set_aside_waits_for_a_reviewer(project, tasks, reviewer):
    answer(tasks[0], PARTY + TERM)
    assert (concerns(project), learned(project)) == (["set_aside"], [])
    assert "overlap" in brief_of(project, tasks[0].sentence).versions[0].problem
    sentence_adjudicate(project, tasks[0].sentence, spans=PARTY, by=reviewer)
    assert concerns(project) == []


@pytest.mark.parametrize(
    "spans", [PARTY + TERM, [(0, 999, "TERM")], [(0, 4, "OTHER")], [(4, 5, "TERM")], ["x"], [[0, 4]]]
)
def test_a_faulty_decision_is_refused(project, disputed, reviewer, spans):
    with pytest.raises(RefusedError):
        sentence_adjudicate(project, disputed, spans=spans, by=reviewer)
    assert concerns(project) == ["dispute"]


def test_nobody_decides_on_answers_that_have_changed(project, tasks, disputed, reviewer):
    seen = brief_of(project, disputed).revision
    answer(tasks[0], [])
    with pytest.raises(RefusedError, match="meanwhile"):
        sentence_adjudicate(project, disputed, spans=TERM, by=reviewer, revision=seen)


def test_a_decision_counts_in_the_audit_where_no_model_may_speak(project, disputed, reviewer):
    project.sentences.update(split=Split.TEST)
    project.evaluation_draws.create(sentence=disputed, stratum="any", probability=0.5)
    assert EntityEvaluator.of(project).sample.examples == []
    sentence_adjudicate(project, disputed, spans=TERM, by=reviewer)
    assert [example.spans for example in EntityEvaluator.of(project).sample.examples] == [(Span(*TERM[0]),)]
    assert label_errors_replace(project, {disputed.pk: [Span(*PARTY[0])]}, as_of=last_revision(project)) == 0


def test_a_doubt_goes_when_the_answer_changes(project, tasks):
    answer(tasks[0], TERM)
    doubt, as_of = {tasks[0].sentence_id: [Span(*PARTY[0])]}, last_revision(project)
    assert label_errors_replace(project, doubt, as_of=as_of) == 1
    assert [version.spans for version in brief_of(project, tasks[0].sentence).versions] == [TERM, PARTY]
    assert learned(project) == [("person", TERM)]
    answer(tasks[0], [])
    assert (concerns(project), label_errors_replace(project, doubt, as_of=as_of)) == ([], 0)


def test_the_pages_and_the_api_are_for_reviewers(project, tasks, disputed, reviewer, client):
    api, path = APIClient(), f"/api/v1/projects/{project.slug}/review/"
    page = reverse("case", args=[project.slug, disputed.pk])
    client.force_login(tasks[0].assignee)
    api.force_authenticate(tasks[0].assignee)
    refused = [client.get(page), client.post(page), api.get(path), api.put(f"{path}{disputed.pk}/")]
    assert [response.status_code for response in refused] == [403] * 4

    client.force_login(reviewer)
    api.force_authenticate(reviewer)
    for shown in (client.get(page), client.get(reverse("review", args=[project.slug]))):
        assert "&lt;script&gt;pays" in shown.content.decode()
        assert "<script>" not in shown.content.decode()
    assert [case["sentence"] for case in api.get(path).json()["results"]] == [disputed.pk]
    brief = api.get(f"{path}{disputed.pk}/").json()
    assert [version["by"] for version in brief["versions"]] == ["annotator-1", "annotator-2"]
    client.post(page, {"spans": "{", "revision": brief["revision"]})
    client.post(page, {"spans": json.dumps(PARTY), "revision": brief["revision"]})
    assert learned(project) == [("adjudicated", PARTY)]
    assert api.put(f"{path}{disputed.pk}/", {"spans": []}, format="json").json()["concern"] is None
    assert learned(project) == [("adjudicated", [])]


def test_a_second_click_makes_no_second_decision(project, disputed, reviewer):
    given = {"spans": TERM, "by": reviewer, "revision": brief_of(project, disputed).revision}
    assert sentence_adjudicate(project, disputed, **given) == sentence_adjudicate(project, disputed, **given)


def test_the_reviewer_sees_and_starts_from_marks_that_were_set_aside(project, tasks, reviewer, client):
    answer(tasks[0], [*PARTY, (0, 2, "TERM")])
    assert brief_of(project, tasks[0].sentence).common == PARTY
    client.force_login(reviewer)
    assert "Also marked, as TERM: “Ac”" in client.get(reverse("case", args=[project.slug, tasks[0].sentence_id])).text
