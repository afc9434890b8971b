import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score

from annotation.agreement.files import agreement_in_files
from annotation.agreement.services import agreement_latest, agreement_measure, agreement_poll
from annotation.errors import RefusedError
from annotation.labelling.assignment import task_next
from annotation.labelling.queue.entities import Pick, pool, queue_replace
from annotation.models import Role
from annotation.projects.services import project_update
from models.text.spans import Span
from tests.support.kills import numbered_contract
from tests.support.projects import answer, ingest, person, run_job
from tests.support.server import result_of

PARTY, TERM = [(0, 6, "PARTY")], [(0, 6, "TERM")]


@pytest.fixture
def deals(project, tmp_path):
    ingest(project, numbered_contract(tmp_path, 12).read_text())
    return project_update(project, double_percent=100)


def both(project, first, second, marks):
    tasks = [task_next(project, first), task_next(project, second)]
    for task, spans in zip(tasks, marks, strict=True):
        answer(task, spans)
    return tasks


def test_the_page_warns_and_quotes_the_confusions(deals, client):
    first, second = person(deals, "annotator-1"), person(deals, "annotator-2")
    for marks in [(PARTY, PARTY)] * 4 + [(PARTY, TERM)] * 2:
        both(deals, first, second, marks)
    agreement_poll(deals)
    assert deals.jobs.filter(kind="agreement").exists()
    run_job(deals, "agreement")
    report = agreement_latest(deals)
    assert report == json.loads(json.dumps(agreement_measure(deals)))
    assert (report["sentences"], report["exact_f1"]) == (6, pytest.approx(2 / 3))
    assert [warning.split(" is ")[0] for warning in report["warnings"]] == ["Agreement on Party", "Agreement on Term"]
    assert "Clause" not in json.dumps(deals.agreement_points.get().report)

    page = reverse("agreement", args=[deals.slug])
    client.force_login(first)
    assert client.get(page).status_code == 403
    client.force_login(person(deals, "reviewer-1", Role.REVIEWER))
    shown = client.get(page).content.decode()
    assert "Party or Term" in shown
    assert 'data-label="TERM">Clause</mark>' in shown
    assert agreement_latest(project_update(deals, agreement_threshold=0))["warnings"] == []


def test_an_edit_counts_unless_its_author_could_see_the_other_answer(deals):
    annotator, reviewer = person(deals, "annotator-1"), person(deals, "reviewer-1", Role.REVIEWER)
    own, reviewers = both(deals, annotator, reviewer, (PARTY, TERM))
    answer(reviewers, PARTY)
    assert agreement_measure(deals)["exact_f1"] == 0
    answer(own, TERM)
    assert agreement_measure(deals)["exact_f1"] == 1
    answer(own, skipped=True)
    assert agreement_measure(deals)["sentences"] == 0


def test_prefilled_answers_count_as_habits_and_not_as_agreement(deals):
    project_update(deals, double_percent=0)
    queue_replace(deals, [Pick(one.pk, "Chosen", [Span(*PARTY[0])]) for one in pool(deals)], chosen_by="model")
    first, second = person(deals, "annotator-1"), person(deals, "annotator-2")
    skipped = task_next(deals, first)
    answer(skipped, skipped=True)
    answer(task_next(deals, second), PARTY)
    answer(skipped, PARTY)
    for spans in (PARTY, PARTY, TERM):
        answer(task_next(deals, first), spans)
    report = agreement_measure(deals)
    habits = [(row["answers"], row["median_seconds"], row["prefills_kept"]) for row in report["annotators"]]
    assert (report["cohen_kappa"], habits) == (None, [(4, 4.0, 0.75), (1, 4.0, 1.0)])


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def test_two_conll_files_are_compared_by_their_tags_as_given_with_no_django(tmp_path):
    ones, others = ["I-PARTY", "I-PARTY", "O", "I-JUR", "O"], ["B-PARTY", "I-PARTY", "O", "I-JUR", "I-JUR"]
    lines = [[f"word{n} {tag}\n" for n, tag in enumerate(tags)] for tags in (ones, others)]
    lines[0].insert(3, "\n")
    files = [write(tmp_path / name / "tags.conll", "".join(own)) for name, own in zip("ab", lines, strict=True)]
    command = [sys.executable, "-X", "importtime", "-m", "lexiscan", "agreement", "--json", *files]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    report = json.loads(done.stdout)
    assert report["cohen_kappa"] == pytest.approx(cohen_kappa_score(ones, others))
    assert (report["exact_f1"], report["overlap_f1"]) == (0.5, 1)
    assert " django" not in done.stderr


def test_conll_files_with_other_words_are_refused_by_line(tmp_path):
    files = [write(tmp_path / "a.conll", "Acme O\npays O\n"), write(tmp_path / "b.conll", "Acme O\n\nowes O\n")]
    with pytest.raises(RefusedError, match=r"a.conll, line 2 has “pays” where .*b.conll, line 3 has “owes”"):
        agreement_in_files(files, threshold=0.8)
    with pytest.raises(RefusedError, match="one file for each annotator"):
        agreement_in_files(files[:1], threshold=0.8)


def test_an_export_counts_only_independent_unprefilled_answers(tmp_path):
    def by(number, spans, **more):
        return {"completed_by": number, "updated_by": number, "result": result_of(spans), **more}

    annotations = [
        *(by(1, PARTY), by(2, PARTY, parent_prediction=5, prediction={"result": []})),
        *(by(3, TERM, updated_by=1), by(4, TERM, parent_annotation=9), by(5, TERM, parent_prediction=5)),
        *(by(6, TERM, was_cancelled=True), by(7, PARTY + TERM)),
    ]
    export = [write(tmp_path / "export.json", [{"data": {"text": "Clause one"}, "annotations": annotations}])]
    report = agreement_in_files(export, threshold=0.8)
    assert ([pair["annotators"] for pair in report["pairs"]], report["cohen_kappa"]) == ([["user 1", "user 2"]], 1)
    assert sum(report["left_out"].values()) == 4
    assert len(agreement_in_files(export, threshold=0.8, everything=True)["pairs"]) == 10


def test_files_that_name_nobody_stand_for_one_annotator_each(tmp_path):
    files = [write(tmp_path / f"{n}.jsonl", {"text": "Clause one", "label": m}) for n, m in (("a", PARTY), ("b", TERM))]
    (pair,) = agreement_in_files(files, threshold=0.8)["pairs"]
    assert (pair["annotators"], pair["exact_f1"]) == (["a", "b"], 0)


def test_the_report_is_printed_where_output_is_not_utf8():
    file = Path(__file__).with_name("label_files") / "agreement-crash-ascii-output.conll"
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "lexiscan", "agreement", file, file]
    assert "–" in subprocess.run(command, env=ascii_only, capture_output=True, check=True).stdout.decode()
