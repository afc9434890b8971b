import json
import random

from annotation.exchange.importing import file_import
from annotation.jobs.runner import job_run_here
from annotation.jobs.services import job_enqueue
from annotation.models import Role
from annotation.review.entities import brief_of, sentence_adjudicate
from models.doubts.ranking import rank_doubts
from models.tagging.interface import Example, TaggerInput
from models.text.spans import Span
from tests.support.projects import person, run_job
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


SLIPS = {
    10: lambda spans: spans[:1],
    50: lambda spans: [(*spans[0][:2], "GOODS"), spans[1]],
    90: lambda spans: [(spans[0][0], spans[0][1] + 6, "SHIPPER"), spans[1]],
    130: lambda spans: [(0, 5, "GOODS"), *spans],
    170: lambda spans: [],
}


def test_slips_of_every_kind_reach_the_queue_and_stay_decided(project, tmp_path):
    right = list(sentences(220))
    rows = [{"text": text, "label": SLIPS.get(n, list)(spans)} for n, (text, spans) in enumerate(right)]
    (tmp_path / "labels.json").write_text(json.dumps(rows))
    file_import(project, tmp_path / "labels.json")
    label_errors_poll(project)
    assert project.jobs.filter(kind="doubts").count() == 1
    run_job(project, "doubts")
    briefs = [brief_of(project, case.sentence) for case in project.cases.all()]
    assert {brief.sentence.content: brief.versions[-1].spans for brief in briefs} == dict(right[n] for n in SLIPS)

    reviewer = person(project, "reviewer-1", Role.REVIEWER)
    sentence_adjudicate(project, briefs[0].sentence, spans=briefs[0].versions[0].spans, by=reviewer)
    label_errors_poll(project)
    assert project.jobs.filter(kind="doubts").count() == 1
    assert run_job(project, "doubts").result["queued"] == len(SLIPS) - 1


def test_a_label_that_nobody_looked_for_is_no_slip():
    examples = [Example(TaggerInput(text), tuple(Span(*s) for s in spans), "") for text, spans in sentences(100)]
    examples[0] = Example(examples[0].sentence, examples[0].spans[:1], "", unknown=frozenset(["GOODS"]))
    examples[1] = Example(examples[1].sentence, examples[1].spans[:1], "")
    doubts = rank_doubts([*examples, Example(TaggerInput(" "), (), "")], ["SHIPPER", "GOODS"])
    assert [doubt.example for doubt in doubts if doubt.is_likely] == [1]
    assert doubts[0].score > 0 > doubts[1].score


def test_too_few_labels_are_named_as_the_reason(project):
    job = job_run_here(job_enqueue(project, "doubts", send=False))
    assert (job.state, "So far 0" in job.message) == ("failed", True)
