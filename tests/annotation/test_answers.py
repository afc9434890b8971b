from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.labelling.answers import Answer
from annotation.labelling.assignment import task_next
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.results import ResultError, result_from_spans, spans_from_result
from annotation.models import Outcome
from annotation.projects.services import label_add, project_update
from models.text.bio import bio_to_spans
from models.text.spans import Span
from models.text.tokens import tokenize
from tests.support.projects import answer, answer_store, ingest, person
from tests.support.server import result_of

SENTENCE = "Orvane Capital Inc. shall pay $500."
PARTY, FEE = (0, 19, "PARTY"), (30, 34, "MONEY")


@pytest.fixture
def task(project):
    ingest(project, f"AGREEMENT\n\n{SENTENCE}")
    project_update(project, double_percent=100)
    person(project, "annotator-2")
    return task_next(project, person(project, "annotator-1"))


def taught(project):
    return [[span[:3] for span in truth.spans] for truth in gold_labels(project)]


def test_spans_are_stored_as_document_offsets_and_bio_is_derived(task):
    stored = answer(task, [PARTY, FEE])
    text = task.sentence.text.content
    assert [text[start:end] for start, end, _ in stored.spans] == ["Orvane Capital Inc.", "$500"]
    assert stored.bio() == ["B-PARTY", "I-PARTY", "I-PARTY", "I-PARTY", "O", "O", "B-MONEY", "I-MONEY", "O"]


def test_edits_and_deletions_keep_the_history(project, task):
    answer(task, [PARTY])
    assert answer(task, [PARTY]) is None
    answer(task, [FEE])
    assert taught(project) == [[FEE]]
    answer_store(task, None, at=timezone.now())
    history = [(revision.outcome, len(revision.spans), revision.current) for revision in task.annotations.all()]
    assert history == [("labelled", 1, False), ("labelled", 1, False), ("deleted", 0, True)]
    assert taught(project) == []


def test_an_older_state_that_arrives_late_is_ignored(project, task):
    answer(task, [FEE])
    answer_store(task, Answer(1, result_of([PARTY]), False, 1), at=timezone.now() - timedelta(seconds=5))
    assert taught(project) == [[FEE]]


@pytest.mark.parametrize(
    "spans", [[(0, 6, "COLOUR")], [(6, 0, "PARTY")], [(30, 99, "MONEY")], [PARTY, (7, 14, "JUR")], [(6, 7, "PARTY")]]
)
def test_a_bad_result_is_set_aside_whole_and_not_trained_on(project, task, spans):
    stored = answer(task, spans)
    assert (stored.outcome, stored.raw, bool(stored.problem)) == (Outcome.SET_ASIDE, result_of(spans), True)
    assert taught(project) == []


def test_the_currency_sign_that_the_editor_leaves_out_is_put_back():
    assert spans_from_result(SENTENCE, result_of([(31, 34, "MONEY")]), ["MONEY"]) == [Span(*FEE)]


def test_a_dispute_is_not_trained_on_until_the_two_agree(project, task):
    answer(task, [PARTY, FEE])
    second = task_next(project, person(project, "annotator-2"))
    answer(second, [FEE])
    assert taught(project) == []
    answer(second, [PARTY, FEE])
    assert taught(project) == [[PARTY, FEE]]


def test_a_label_added_later_is_unknown_in_older_answers(project, task):
    answer(task, [FEE])
    label_add(project, name="notice period")
    assert [truth.unknown for truth in gold_labels(project)] == [{"NOTICE_PERIOD"}]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ab1 \r\n\t😀é.", max_size=30), st.data())
def test_spans_survive_the_trip_through_a_result(text, data):
    tokens = tokenize(text)
    tags = data.draw(st.lists(st.sampled_from(["O", "B-X", "I-X", "B-Y"]), min_size=len(tokens), max_size=len(tokens)))
    spans = bio_to_spans(tokens, tags)
    assert spans_from_result(text, result_from_spans(text, spans), ["X", "Y"]) == spans


KEYS = st.sampled_from(["to_name", "value", "start", "end", "labels", "type"])
ANY_JSON = st.recursive(
    st.none() | st.integers(-2, 9) | st.sampled_from(["text", "X"]),
    lambda part: st.lists(part) | st.dictionaries(KEYS, part),
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(ANY_JSON)
def test_any_json_gives_spans_inside_the_text_or_a_clear_error(result):
    try:
        spans = spans_from_result("a b c", result, ["X"])
    except ResultError:
        return
    assert all(0 <= span.start < span.end <= 5 for span in spans)
