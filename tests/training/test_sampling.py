import pytest
from django.core.management import call_command

from annotation.errors import RefusedError
from annotation.labelling.assignment import task_next
from annotation.labelling.queue.entities import pool
from annotation.labelling.queue.waiting import requested, unopened
from annotation.models import Job, Split, TaskState
from annotation.projects.services import label_add, label_retire, project_create, project_update
from tests.support.projects import answer, ingest, person, run_job
from training.registry.storage import starter_name
from training.sampling import entities as rounds
from training.sampling import pool as reading
from training.sampling.by_hand import pool_search, request_withdraw, sentences_request
from training.sampling.plan import strategy_of, strategy_set


def prefilled_labels(project):
    return {span[2] for prefill in unopened(project).values_list("prefill", flat=True) for span in prefill}


@pytest.mark.parametrize("use_starter", [True, False])
def test_the_first_batch_is_prefilled_with_the_projects_labels_and_gives_reasons(demo, use_starter):
    project_update(demo, use_starter=use_starter, batch_size=30)
    label_retire(demo.labels.get(name="MONEY"))
    result = run_job(demo, "sample").result
    assert result == {"queued": 30, "chosen_by": starter_name() if use_starter else "patterns"}
    assert {"PARTY", "EDATE", "JUR"} <= prefilled_labels(demo) <= set(demo.label_names())
    assert all(unopened(demo).values_list("reason", flat=True))
    assert task_next(demo, person(demo, "newcomer")).prefill


@pytest.mark.parametrize("strategy", ["default", "random", "entropy"])
def test_a_round_can_reach_the_whole_pool_and_never_the_audit(demo, strategy, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_TEXTS", 3)
    assert demo.sentences.filter(split=Split.TEST).exists()
    project_update(demo, batch_size=2000)
    call_command("sample", demo.slug, strategy=strategy)
    assert strategy_of(demo) == strategy
    queued = list(unopened(demo).values_list("sentence__fingerprint", "sentence__split"))
    assert sorted(queued) == sorted(set(pool(demo).values_list("fingerprint", "split")))
    assert {split for _, split in queued} == {Split.TRAINING}


def test_an_empty_project_queues_nothing(project):
    assert run_job(project, "sample").result["queued"] == 0


def test_a_new_label_is_sought_by_its_definition(demo):
    ingest(demo, "The tenant may keep one dog or cat on the premises.", "pets.txt")
    demo.sentences.filter(content__contains="one dog").update(split=Split.TRAINING)
    demo.families.update(split=Split.TRAINING)
    label_add(demo, name="pet", definition="An animal, such as a dog or a cat.")
    project_update(demo, batch_size=10)
    run_job(demo, "sample")
    assert "PET" in unopened(demo).get(sentence__content__contains="one dog").reason


def test_a_new_model_reranks_all_but_open_and_requested_tasks(depots, team, admin_user):
    project_update(depots, batch_size=12)
    run_job(depots, "sample")
    opened, before = task_next(depots, person(depots, "first")), set(unopened(depots).values_list("pk", flat=True))
    (by_hand,) = sentences_request(depots, [pool(depots).filter(content__contains="Depot").last().pk], by=admin_user)
    team.label_for_training(60)
    run_job(depots, "train", options={"trigger": "test"})
    assert run_job(depots, "sample").result == {"queued": 12, "chosen_by": "depots-1"}

    assert not before & set(unopened(depots).values_list("pk", flat=True))
    assert not unopened(depots).filter(sentence__annotations__isnull=False).exists()
    assert depots.tasks.get(state=TaskState.OPEN) == opened
    handed = task_next(depots, person(depots, "second"))
    assert (handed, [span[2] for span in handed.prefill]) == (by_hand, ["WAREHOUSE"])


def test_a_task_opened_during_a_round_stays_with_its_annotator(demo, monkeypatch):
    run_job(demo, "sample")
    annotator, opened, choose = person(demo, "annotator"), [], rounds.STRATEGIES["default"]

    def slowly(*given):
        choices = choose(*given)
        opened.append(task_next(demo, annotator))
        return choices

    monkeypatch.setitem(rounds.STRATEGIES, "default", slowly)
    run_job(demo, "sample")
    assert demo.tasks.get(sentence=opened[0].sentence).assignee == annotator


def test_the_same_words_are_asked_once_even_if_skipped(project):
    for number, other in enumerate(["Goods travel by sea to the port.", "Rent falls due on each quarter day."]):
        ingest(project, f"This is the entire agreement.\n\n{other}", f"{number}.txt")
    assert run_job(project, "sample").result["queued"] == 3
    annotator = person(project, "annotator")
    while task := task_next(project, annotator):
        answer(task, skipped=True)
    assert project.tasks.filter(turn=0).count() == 3
    assert run_job(project, "sample").result["queued"] == 0


def test_the_poll_samples_when_contracts_arrive_and_when_the_queue_runs_low(demo, monkeypatch):
    def polled():
        demo.refresh_from_db()
        rounds.sampling_poll(demo)
        return Job.objects.filter(kind="sample", state="queued").exists()

    monkeypatch.setattr(rounds, "REST", -rounds.REST)
    project_update(demo, batch_size=9)
    assert polled()
    run_job(demo, "sample")
    assert not polled()
    unopened(demo).filter(rank__gt=0).update(state=TaskState.DONE)
    assert polled()


def test_search_takes_its_words_literally_and_leaves_out_the_audit(demo):
    found = pool_search(demo, "LAWS  governed")
    assert found
    assert all("laws" in s.content.lower() and "governed" in s.content.lower() for s in found)
    assert {sentence.split for sentence in pool_search(demo, "the")} == {Split.TRAINING}
    assert all("%" in sentence.content for sentence in pool_search(demo, "%"))
    with pytest.raises(RefusedError, match="1 to 12 words"):
        pool_search(demo, " ")


def test_a_request_takes_a_sampled_tasks_place_and_can_be_withdrawn_until_opened(demo, admin_user):
    run_job(demo, "sample")
    wanted = list(unopened(demo).order_by("-rank").values_list("sentence", flat=True)[:2])
    first, second = sentences_request(demo, wanted + wanted, by=admin_user)
    assert task_next(demo, person(demo, "annotator")) == first
    with pytest.raises(RefusedError, match="opened"):
        request_withdraw(demo, first.pk)
    request_withdraw(demo, second.pk)
    assert not requested(demo).exists()
    assert list(pool(demo).filter(pk__in=wanted)) == [second.sentence]


def test_sentences_of_the_audit_or_of_another_project_cannot_be_requested(demo, admin_user):
    other = project_create(name="Other")
    ingest(other, "A sentence of another project.")
    for sentence in (demo.sentences.filter(split=Split.TEST).first(), other.sentences.get()):
        with pytest.raises(RefusedError, match="cannot be queued"):
            sentences_request(demo, [pool(demo).first().pk, sentence.pk], by=admin_user)
    assert not requested(demo).exists()


def test_an_unknown_strategy_is_refused(project):
    with pytest.raises(RefusedError, match="least-confidence"):
        strategy_set(project, "best")
