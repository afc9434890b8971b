import json
import random

from annotation.exchange.importing import file_import
from annotation.jobs.runner import job_run_here
from annotation.jobs.services import job_enqueue
from annotation.labelling.assignment import task_next
from annotation.labelling.cases import label_errors_replace, last_revision
from annotation.models import Role
from annotation.projects.services import label_retire
from annotation.review.entities import brief_of, sentence_adjudicate
from models.label_errors.ranking import rank_label_errors
from models.tagging.interface import Example, TaggerInput
from models.text.spans import Span
from tests.support.projects import answer, ingest, person, run_job
from training.label_errors.services import label_errors_poll

NAMES = ["Acme Trading", "Birch Foods", "Cedar Mining", "Dunmore Paper", "Elm Freight"]


def sentences(count):
    """Labels that no pattern knows, so that only the other answers can teach them."""
    chance = random.Random(0)
    for number in range(count):
        name, goods = chance.choice(NAMES), chance.choice(["steel", "timber", "grain"])
        text = f"Under clause {number}, {name} shall ship {goods} every week."
        parts = ((name, "SHIPPER"), (goods, "GOODS"))
        yield text, [(text.index(words), text.index(words) + len(words), label) for words, label in parts]


ERRORS = {
    10: lambda spans: spans[:1],
    50: lambda spans: [(*spans[0][:2], "GOODS"), spans[1]],
    90: lambda spans: [(spans[0][0], spans[0][1] + 6, "SHIPPER"), spans[1]],
    130: lambda spans: [(0, 5, "GOODS"), *spans],
    170: lambda spans: [],
}


def test_label_errors_of_every_kind_reach_the_queue_and_stay_decided(project, tmp_path):
    right = list(sentences(220))
    rows = [{"text": text, "label": ERRORS.get(n, list)(spans)} for n, (text, spans) in enumerate(right)]
    (tmp_path / "labels.json").write_text(json.dumps(rows))
    file_import(project, tmp_path / "labels.json")
    project.refresh_from_db()
    label_errors_poll(project)
    assert project.jobs.filter(kind="doubts").count() == 1
    run_job(project, "doubts")
    briefs = [brief_of(project, case.sentence) for case in project.cases.all()]
    assert {brief.sentence.content: brief.versions[-1].spans for brief in briefs} == dict(right[n] for n in ERRORS)

    reviewer = person(project, "reviewer-1", Role.REVIEWER)
    sentence_adjudicate(project, briefs[0].sentence, spans=briefs[0].versions[0].spans, by=reviewer)
    label_errors_poll(project)
    assert project.jobs.filter(kind="doubts").count() == 1
    assert run_job(project, "doubts").result["queued"] == len(ERRORS) - 1


def test_a_label_that_nobody_looked_for_is_no_error():
    examples = [Example(TaggerInput(text), tuple(Span(*s) for s in spans), "") for text, spans in sentences(100)]
    examples[0] = Example(examples[0].sentence, examples[0].spans[:1], "", unknown=frozenset(["GOODS"]))
    examples[1] = Example(examples[1].sentence, examples[1].spans[:1], "")
    suspects = rank_label_errors([*examples, Example(TaggerInput(" "), (), "")], ["SHIPPER", "GOODS"])
    assert [suspect.example for suspect in suspects if suspect.is_likely] == [1]
    assert suspects[0].score > 0 > suspects[1].score


def test_too_few_labels_are_named_as_the_reason(project):
    job = job_run_here(job_enqueue(project, "doubts", send=False))
    assert (job.state, "So far 0" in job.message) == ("failed", True)


def test_retiring_a_label_keeps_the_suspected_errors_of_the_others(project):
    ingest(project, "Orvane pays for the first lot.\n\nOrvane pays for the second lot.")
    annotator = person(project, "annotator-1")
    sentences = [answer(task_next(project, annotator)).sentence_id for _ in range(2)]
    suggestions = {pk: [Span(0, 6, label)] for pk, label in zip(sentences, ("PARTY", "TERM"), strict=True)}
    assert label_errors_replace(project, suggestions, as_of=last_revision(project)) == 2
    label_retire(project.labels.get(name="TERM"))
    assert [case.sentence_id for case in project.cases.all()] == sentences[:1]
