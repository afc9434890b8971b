import json
import random
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotation.jobs.runner import job_run_here
from annotation.projects.services import project_create
from diligence.retention.services import documents_delete
from diligence.scoring.scorecard import unmatched
from tests.support.projects import ingest

OPENING = "This Agreement is made on 1 May 2024 between Harrow & Finchley LLC and Quillhaven Storage Inc."
CONTRACT = f"""SUPPLY AGREEMENT

{OPENING}

The term of this Agreement is two (2) years from the Effective Date.

This Agreement is governed by the laws of the State of Delaware."""
REGISTER = """File;Parties;Start date;End date;Term (months);Governing law;Title;Colour
supply;"HARROW AND FINCHLEY, LLC;Orvane Ltd";1 May 2024;2026-05-01;24;Delaware;Supply agreement;red
gone.pdf;Nobody;;;;;;
"""


@pytest.fixture
def deals(db):
    project = project_create(name="Deals")
    ingest(project, CONTRACT, "in/supply.txt")
    return project


@pytest.fixture
def evaluate(deals, tmp_path, capsys):
    def run(name, content, *options):
        (tmp_path / name).write_text(content)
        call_command("evaluate", "deals", str(tmp_path / name), *options)
        return capsys.readouterr().out

    return run


def counts_of(result):
    return {label: (of["right"], of["wrong"], of["missed"]) for label, of in result["labels"].items()}


def test_a_register_is_scored_by_field_however_its_values_are_spelt(evaluate):
    result = json.loads(evaluate("register.csv", REGISTER, "--json"))
    right = dict.fromkeys(("effective_date", "termination_date", "term", "jurisdiction", "title"), (1, 0, 0))
    assert counts_of(result) == right | {"parties": (1, 1, 1)}
    assert result["f1_low"] < result["f1"] == round(100 * 12 / 14, 1)
    error = {"place": "in/supply.txt", "label": "parties", "expected": ["Orvane Ltd"]}
    assert result["errors"] == [error | {"found": ["Quillhaven Storage Inc."]}]
    assert ["gone.pdf" in result["problems"][0], "Colour" in result["problems"][1]] == [True, True]
    assert "in/supply.txt: parties: missed “Orvane Ltd”; wrong “Quillhaven" in evaluate("register.csv", REGISTER)


def test_none_is_scored_and_unknown_is_not(evaluate):
    result = json.loads(evaluate("register.jsonl", '{"id": "supply", "term": []}', "--json"))
    assert counts_of(result) == {"term": (0, 1, 0)}


def test_labelled_texts_are_scored_on_the_labels_that_they_mark(evaluate):
    marks = [("1 May 2024", "EDATE"), ("Harrow & Finchley LLC", "party"), ("Storage Inc.", "party"), ("This", "FOO")]
    spans = [[OPENING.index(words), OPENING.index(words) + len(words), label] for words, label in marks]
    result = json.loads(evaluate("texts.jsonl", json.dumps({"text": OPENING, "label": spans}), "--json"))
    assert counts_of(result) == {"EDATE": (1, 0, 0), "PARTY": (1, 1, 1)}
    assert result["problems"] == ["The label FOO is not one of the project's."]


def test_marked_passages_score_the_clause_search(deals, evaluate):
    clause = "Neither party may assign this Agreement without the prior written consent of the other party."
    marked = [f"{CONTRACT}\n\n{clause}", CONTRACT]
    rows = [{"text": text, "spans": [[len(text) - len(clause), len(text), "anti-assignment"]]} for text in marked]
    result = json.loads(evaluate("passages.jsonl", "\n".join(map(json.dumps, rows)), "--json"))
    assert counts_of(result) == {"Anti-Assignment": (1, 0, 1)}
    assert (result["passages"]["aupr"], result["passages"]["likely"]) == (50, {"precision": 100, "recall": 50})


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("register.csv", "File,Parties\nother,Acme", [], "No row names a contract"),
        ("register.csv", REGISTER, ["--version", "3"], "has no version 3"),
        ("texts.jsonl", '{"text": "Nothing.", "label": []}', [], "marks none of the labels"),
    ],
)
def test_what_cannot_be_scored_is_refused(evaluate, name, content, options, message):
    with pytest.raises(CommandError, match=message):
        evaluate(name, content, *options)


def test_an_upload_is_scored_once_and_its_result_goes_with_any_contract(deals, admin_client):
    def upload(address):
        return admin_client.post(address, {"file": SimpleUploadedFile("register.csv", REGISTER.encode())})

    upload("/projects/deals/models/evaluate/")
    job = deals.jobs.get(kind="score-file")
    assert upload("/api/v1/projects/deals/evaluate/").json()["id"] == job.pk
    evaluation = job_run_here(job).result["evaluation"]
    assert admin_client.get(f"/api/v1/projects/deals/evaluations/{evaluation}/").json()["result"]["right"] == 6
    assert "Quillhaven Storage" in admin_client.get("/projects/deals/models/evaluations/").text
    documents_delete(deals, [deals.documents.get().pk])
    assert not deals.file_evaluations.exists()


def test_unmatched_values_are_the_differences_of_two_multisets():
    chance = random.Random(0)
    for _ in range(200):
        expected, found = (chance.choices("abc", k=chance.randrange(6)) for _ in range(2))
        missed, wrong = unmatched(expected, found, str.__eq__)
        assert Counter(missed) == Counter(expected) - Counter(found)
        assert Counter(wrong) == Counter(found) - Counter(expected)
