"""A team's fields, taught by a register and by reviewers, through the services that the pages call."""

import json
import re

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotation.exchange.known_values import register_import
from annotation.jobs.runner import job_run_here
from annotation.models import KnownValue, ValueSource
from annotation.projects.services import label_add
from diligence.records.filters import review_queue
from diligence.records.services import outdated, project_records, record_of
from diligence.review.services import contract_sign, value_verify
from diligence.scoring.registers import GoldRegister
from lexiscan import extract
from tests.support.diligence import ModelServer, completion
from tests.support.projects import ingest
from training.models.screen import LanguageModel
from training.registry.services import model_export
from training.runs.fields import fields_request

NAMES = (
    "Ashgrove",
    "Birchall",
    "Corvane",
    "Dunmarrow",
    "Elsworth",
    "Fennick",
    "Garrowby",
    "Haldane",
    "Ivers",
    "Jarrold",
)


def lease(number):
    """The landlord comes first or second, and the notice is often as long as the time to pay."""
    sides = [f'{NAMES[number]} Estates Ltd (the "Owner")', f'{NAMES[number - 3]} Foods Ltd (the "Occupier")']
    first, second = sides[:: (-1) ** number]
    return f"""LEASE

This Lease is made on {number + 1} March 2021 between {first} and {second}.

{NAMES[number - 5]} Capital Ltd (the "Guarantor"), a company registered in Wales, joins in it.

The keys are handed over on {number + 2} May 2021. The Occupier shall lodge £{number + 2},900 as security.

The Occupier shall pay £{number + 1},450 every month. Bills are due within {20 + number - number % 2} days.

Either party may leave by giving {number + 20} days' warning. This Lease is governed by the laws of Scotland.
"""


@pytest.fixture
def leases(project):
    return [ingest(project, lease(number), f"{number}.txt") for number in range(9)]


def learn(project):
    job = job_run_here(fields_request(project, send=False))
    assert job.state == "done", job.message
    assert fields_request(project) is None
    return list(project_records(project, fresh=True))


def correct(document, by, field, value="", action="correct"):
    value_verify(document, field=field, action=action, value=value, by=by, revision=record_of(document).review.revision)


def test_a_register_teaches_typed_fields_that_an_exported_model_keeps(project, leases, tmp_path, capsys):
    for name, type in (("landlord", "name"), ("rent", "money"), ("exit", "duration")):
        label_add(project, name=name, type=type, single=True)
    rows = [f'{n}.txt,{NAMES[n]} Estates,"{n + 1},450",{n + 20}' for n in range(8)]
    (tmp_path / "register.csv").write_text("\n".join(["File,Landlord,Rent (£),Exit (days)", *rows]))
    assert register_import(project, tmp_path / "register.csv").spans == 3 * 8
    record = learn(project)[8]
    (landlord,), (rent,), (notice,) = (record.fields[name] for name in ("LANDLORD", "RENT", "EXIT"))
    assert (landlord.value, rent.value, rent.currency, notice.value) == ("Ivers Estates Ltd", "9450.00", "GBP", "P28D")
    assert [leases[8].text.content[record.entities[number].end :][:9] for number in notice.mentions] == ["' warning"]
    assert min(landlord.confidence, rent.confidence, notice.confidence) > 0.6

    (tmp_path / "new.txt").write_text(lease(9))
    model_export(project, None, tmp_path / "model")
    assert extract(tmp_path / "new.txt", model=tmp_path / "model").fields["RENT"][0].value == "10450.00"
    with pytest.raises(SystemExit):
        call_command("extract", tmp_path / "new.txt", project=project.slug)
    assert "Jarrold Estates Ltd" in str(json.loads(capsys.readouterr().out)["fields"])

    project.documents.filter(name__lt="8").delete()
    learn(project)
    assert not project.taught_fields.exists()


def test_corrections_change_a_built_in_fields_convention(project, leases, reviewer):
    for number, document in enumerate(leases[:7]):
        correct(document, reviewer, "effective_date", f"{number + 2} May 2021")
    assert record_of(leases[8]).effective_date.value == "2021-03-09"
    assert learn(project)[8].effective_date.value == "2021-05-10"
    assert not outdated(project).exists()
    guesses = KnownValue.objects.filter(label="EDATE").values_list("guessed_right", flat=True)
    assert list(guesses) == [False] * 7

    # A lesson that changes no value leaves an open page valid.
    revision = record_of(leases[8]).review.revision
    correct(leases[7], reviewer, "effective_date", action="confirm")
    assert learn(project)[8].review.revision == revision


def test_signing_off_settles_every_field_and_reopening_takes_that_back(project, leases, reviewer):
    contract_sign(leases[0], signed_off=True, by=reviewer, revision=record_of(leases[0]).review.revision)
    known = {row.label: row for row in KnownValue.objects.filter(source=ValueSource.REVIEW, complete=True)}
    assert (known["EDATE"].right, known["TERM"].right, known["JUR"].guessed_right) == (["2021-03-01"], [], True)
    learn(project)
    assert not project.taught_fields.exclude(ranker=None).exists()  # The starter was right already.
    contract_sign(leases[0], signed_off=False, by=reviewer, revision=record_of(leases[0]).review.revision)
    assert not KnownValue.objects.exists()


def test_corrections_overrule_the_patterns_of_a_registers_column(project, leases, reviewer):
    for number, document in enumerate(leases[:7]):
        correct(document, reviewer, "renewal_notice", f"{number + 20} days", action="add")
    assert record_of(leases[8]).renewal_notice is None
    record = learn(project)[8]
    (number,) = record.renewal_notice.mentions
    assert (record.renewal_notice.value, record.fields) == ("P28D", {})
    assert record.entities[number].text == "28 days"


def test_a_register_teaches_a_column_and_evaluate_waits_for_the_lesson(project, leases, tmp_path, capsys):
    for name, numbers in (("register", range(7)), ("gold", (7, 8))):
        rows = [f"{number}.txt,{number + 20} days" for number in numbers]
        (tmp_path / f"{name}.csv").write_text("\n".join(["File,Notice to stop renewal", *rows]))
    report = register_import(project, tmp_path / "register.csv")
    assert (report.documents, report.spans, report.problems) == (7, 0, [])
    call_command("evaluate", project.slug, tmp_path / "gold.csv", "--json")
    assert json.loads(capsys.readouterr().out)["f1"] == 100


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
def test_a_projects_own_export_is_a_register_with_nothing_to_report(project, tmp_path, capsys, ending):
    label_add(project, name="rent", type="money", single=True, definition="What the occupier shall pay every month.")
    fees = "\nItem\tPrice\nParking\t£40 per month\nCleaning\t£90 per month\n"
    for number in range(3):
        ingest(project, f"{lease(number)}\nThe term of this Lease is two years.\n{fees}", f"{number}.txt")
    with pytest.raises(SystemExit):
        call_command("extract", project=project.slug, output=tmp_path / f"own.{ending}")
    assert register_import(project, tmp_path / f"own.{ending}").problems == []
    assert GoldRegister.read(project, tmp_path / f"own.{ending}").problems == []
    assert [record.termination_date.derived for record in learn(project)] == [True] * 3
    assert not any(project.taught_fields.get(label="TDATE").held_out.values())  # A worked-out end is no miss.


def test_a_choice_field_answers_with_its_evidence(project, reviewer, tmp_path):
    clauses = {
        "Yes": "The Occupier may not assign this Lease without the prior written consent of the Owner.",
        "No": "The Occupier may freely assign this Lease to anyone.",
    }
    answers = ["Yes", "No"] * 5
    documents = [ingest(project, f"{lease(n)}\n{clauses[answer]}", f"{n}.txt") for n, answer in enumerate(answers)]
    label_add(project, name="consent", type="choice", definition="Is consent needed to assign?")
    (tmp_path / "register.csv").write_text("File,Consent\n" + "\n".join(f"{n},{answers[n][0]}" for n in range(8)))
    register_import(project, tmp_path / "register.csv")
    for record, answer in zip(learn(project)[8:], answers[8:], strict=True):
        (value,) = record.fields["CONSENT"]
        assert (value.value, [record.entities[number].text for number in value.mentions]) == (answer, [clauses[answer]])
    assert all(document.text.mentions.topics for document in documents)


def test_a_language_models_proposal_must_quote_the_contract_and_stays_flagged(project, leases, reviewer, admin_client):
    def reply(body):
        rent = re.search(r"shall pay (£(\d),450)", body["messages"][1]["content"])
        said = {"1": (rent[1], rent[0]), "2": (rent[1], "shall pay what it likes"), "3": ("£99", rent[0])}[rent[2]]
        return completion(json.dumps({"values": [{"value": said[0], "quote": said[1]}]}))

    label_add(project, name="rent", type="money", single=True, definition="What the occupier pays every month.")
    with ModelServer() as server:
        server.reply = reply
        LanguageModel.objects.create(project=project, url=server.url, name="tiny")
        call_command("label", "propose", project.slug, "rent", "--contracts", "3")
        server.shutdown()
    assert list(KnownValue.objects.order_by("document").values_list("right", flat=True)) == [["GBP 1450.00"], [], []]
    record = learn(project)[0]
    (rent,) = record.fields["RENT"]
    assert (rent.value, record.entities[rent.mentions[0]].text, record.needs_review) == ("1450.00", "£1,450", True)
    assert "model_labelled" in [warning.code for warning in record.warnings]
    correct(leases[0], reviewer, "RENT", action="confirm")
    assert "model_labelled" not in [warning.code for warning in record_of(leases[0]).warnings]

    correct(leases[5], reviewer, "RENT", "£1")
    page = admin_client.get(reverse("home", args=[project.slug])).text
    assert "0 of the last 1" in page
    assert "Ask the language model" in page
    assert f"/{review_queue(project, teaching=True).first().pk}/?order=teaching" in page
