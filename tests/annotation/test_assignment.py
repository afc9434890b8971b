from annotation.labelling.assignment import task_ahead, task_next, task_postpone
from annotation.labelling.queue.entities import Pick, pool, queue_replace
from annotation.models import Role, Split, TaskState
from annotation.projects.services import project_update
from tests.support.projects import answer, ingest, person


def label(project, user, count):
    tasks = []
    for _ in range(count):
        tasks.append(task_next(project, user))
        answer(tasks[-1])
    return tasks


def test_tasks_come_in_the_queues_order_and_stay_with_whoever_opened_them(demo):
    first, second = person(demo, "annotator-1"), person(demo, "annotator-2")
    ids = [sentence.pk for sentence in pool(demo).order_by("-priority")[:3]][::-1]
    queue_replace(demo, [Pick(pk, "a test") for pk in ids], chosen_by="test")
    opened = task_next(demo, first)
    assert [opened.sentence_id, task_next(demo, second).sentence_id] == ids[:2]
    assert queue_replace(demo, [Pick(pk, "a test") for pk in ids], chosen_by="test") == 1
    assert task_next(demo, first) == opened


def test_an_empty_queue_holds_nobody_up(demo):
    task = task_next(demo, person(demo, "annotator-1"))
    assert (task.chosen_by, bool(task.prefill), task.sentence.split) == ("patterns", True, Split.TRAINING)


def test_a_fifth_goes_to_two_people_without_prefill(demo):
    first, second = person(demo, "annotator-1"), person(demo, "annotator-2")
    doubled = [task for task in label(demo, first, 20) if task.blind]
    seconds = label(demo, second, 4)
    assert [task.sentence_id for task in doubled] == [task.sentence_id for task in seconds]
    assert not any(task.prefill for task in doubled + seconds)


def test_a_team_of_one_gets_every_prefill_and_waits_for_nobody(demo):
    person(demo, "admin-1", Role.ADMIN)
    assert all(task.prefill and not task.blind for task in label(demo, person(demo, "annotator-1"), 10))
    assert not demo.tasks.filter(state=TaskState.QUEUED).exists()


def test_an_absent_colleague_holds_nobody_up(demo):
    project_update(demo, double_percent=100)
    person(demo, "annotator-2")
    assert len({task.sentence_id for task in label(demo, person(demo, "annotator-1"), 8)}) == 8


def test_a_skipped_sentence_goes_to_one_other_person(demo):
    project_update(demo, double_percent=0)
    sentences = []
    for number in range(3):
        task = task_next(demo, person(demo, f"annotator-{number}"))
        answer(task, skipped=True)
        sentences.append(task.sentence_id)
    assert sentences[0] == sentences[1] != sentences[2]


def test_the_same_words_are_asked_once_and_a_postponed_task_comes_last(project):
    ingest(project, "The fee is $500 for each day.\n\nNotices must be in writing.")
    ingest(project, "THE FEE IS $500 FOR EACH DAY.")
    user = person(project, "annotator-1")
    postponed = task_next(project, user)
    task_postpone(postponed)
    assert [task.sentence.content for task in label(project, user, 2)] == [
        "Notices must be in writing.",
        postponed.sentence.content,
    ]
    assert task_next(project, user) is None


def test_a_task_held_ahead_is_shown_next_or_goes_to_whoever_has_none(project):
    ingest(project, "Orvane pays for the first lot.\n\nOrvane pays for the second lot.")
    project_update(project, double_percent=100)
    first, second = person(project, "annotator-1"), person(project, "annotator-2")
    shown, ahead = task_next(project, first), task_ahead(project, first, kind="entity")
    assert (task_next(project, first), task_ahead(project, first, kind="entity")) == (shown, ahead)
    answer(twin := task_next(project, second))
    assert (twin.sentence, task_next(project, second)) == (shown.sentence, ahead)
    answer(shown)
    assert task_next(project, first).question_key == ahead.question_key
