"""Promotion by label. The versions here are copies of the starter, with made-up predictions: nothing is trained."""

import json
import re
import shutil
import zipfile
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from annotation.errors import RefusedError
from annotation.jobs.runner import job_run_here
from annotation.labelling.labels import label_set_of
from annotation.models import Kind, Origin, Split
from annotation.projects.services import label_add, project_create
from diligence.records.services import outdated, project_records, records_poll
from diligence.retention.services import documents_delete, project_delete
from lexiscan.extraction import Extractor
from models.folder import read_folder, write_folder
from models.tagging.interface import Example, Prediction, TaggerInput
from models.tagging.model import STARTER, load_model
from models.text.spans import DEFAULT_LABELS, Span
from tests.support.projects import ingest, run_job
from training.evaluation import entities
from training.evaluation.out_of_fold import estimate_store
from training.evaluation.services import promoted_quality
from training.models import Architecture, SharedFile
from training.registry import shared_files
from training.registry.in_use import model_in_use
from training.registry.services import model_export, model_promote, model_roll_back, shared_files_poll, version_named
from training.registry.storage import archive_store, version_folder
from training.runs.pruning import KEPT, registry_prune

OPENING = "This Agreement is made on 1 May 2024 between Harrow Holdings Ltd and Finchley Storage Inc."
RENT = re.compile(r"\d+ coins")


@pytest.fixture
def leases(db):
    project = project_create(name="Leases")
    label_add(project, name="Rent")
    ingest(project, "\n\n".join([OPENING, *(f"The rent of unit {n} is {n}0 coins." for n in range(1, 13))]))
    return project


def version_of(project, architecture=Architecture.BILSTM_CRF, folder=STARTER):
    number = project.versions.count() + 1
    counts = {"examples": 12, "examples_by_people": 12, "labelling_seconds": 0}
    snapshot = project.snapshots.create(digest=str(number), labels=project.label_names(), **counts)
    run = project.runs.create(snapshot=snapshot, architecture=architecture, trigger="test")
    return project.versions.create(
        number=number, run=run, kind=architecture.kind, archive=archive_store(project, folder)
    )


def learnt(project, right, marks=12):
    """A version whose folds found `right` of the rents, and marked the first word in place of each other one."""
    version = version_of(project)
    sentences = project.sentences.filter(split=Split.TRAINING, content__contains="coins").order_by("pk")[:marks]
    examples = [
        Example(one.tagger_input(one.text.length), (Span(*RENT.search(one.content).span(), "RENT"),), str(one.pk))
        for one in sentences
    ]
    found = [example.spans if at < right else (Span(0, 3, "RENT"),) for at, example in enumerate(examples)]
    estimate_store(version, examples, [Prediction(spans, 0.0) for spans in found])
    return version


def in_use_after_evaluation(project):
    run_job(project, "evaluate")
    return {label: version.number for label, version in model_in_use(project).versions.items() if version}


def held_out(project, found):
    """Label a test set of 36 sentences in 6 contracts. `found` names, by model, the labels that it gets right."""
    label_set = label_set_of(project, project.label_names())
    spans = {"PARTY": [0, 3, "PARTY"], "RENT": [4, 8, "RENT"]}
    for word in ("north", "south", "east", "west", "upper", "lower"):
        document = ingest(project, "\n\n".join(f"The rent {word} {n} is {word}." for n in range(6)), f"{word}.txt")
        document.text.sentences.update(split=Split.TEST)
        for sentence in document.text.sentences.all():
            marks = [[sentence.start + start, sentence.start + end, label] for start, end, label in spans.values()]
            project.annotations.create(sentence=sentence, origin=Origin.PERSON, label_set=label_set, spans=marks)
            scores = {model: [spans[label] for label in labels] for model, labels in found.items()}
            project.evaluation_draws.create(sentence=sentence, probability=0.5, scores=scores)


def test_a_new_label_goes_into_use_once_learnt_and_leaves_the_others_alone(leases):
    [before] = project_records(leases, fresh=False)
    learnt(leases, right=3)
    assert in_use_after_evaluation(leases) == {}
    learnt(leases, right=9)
    assert in_use_after_evaluation(leases) == {"RENT": 2}

    records_poll(leases)
    job_run_here(leases.jobs.get(kind="records"))
    [after] = project_records(leases, fresh=False)
    assert not outdated(leases).exists()
    assert (after.entities, after.parties) == (before.entities, before.parties)
    assert re.fullmatch(r"starter-\d+\+leases-2@\w{6}", after.model)


def test_a_label_follows_newer_versions_but_none_that_an_admin_rolled_back(leases):
    for number in (1, 2):
        learnt(leases, right=9)
        assert in_use_after_evaluation(leases) == {"RENT": number}
    model_roll_back(leases)
    assert in_use_after_evaluation(leases) == {"RENT": 1}
    learnt(leases, right=1)
    assert in_use_after_evaluation(leases) == {"RENT": 1}
    learnt(leases, right=9)
    assert in_use_after_evaluation(leases) == {"RENT": 4}


def test_the_test_set_decides_label_by_label_and_no_model_reads_it_twice(leases, monkeypatch):
    starter = model_in_use(leases).name
    first = learnt(leases, right=9)
    second = learnt(leases, right=9)
    model_promote(first, ["RENT"], automatic=True)
    held_out(leases, {starter: [], "1": ["RENT"], "2": ["PARTY"]})
    monkeypatch.setattr(entities, "tagger_of", None)
    assert in_use_after_evaluation(leases) == {"RENT": 1} | dict.fromkeys(DEFAULT_LABELS, second.number)
    assert [promoted_quality(leases)[label]["f1"]["value"] for label in ("PARTY", "RENT")] == [1, 1]
    assert promoted_quality(leases)["JUR"]["f1"] is None


def test_a_gain_on_a_new_label_does_not_carry_the_built_in_ones(leases):
    learnt(leases, right=9)
    held_out(leases, {model_in_use(leases).name: ["PARTY"], "1": ["PARTY", "RENT"]})
    assert in_use_after_evaluation(leases) == {"RENT": 1}


def test_promoting_by_hand_by_label_or_twice(leases, capsys):
    version_of(leases)
    version_of(leases, Architecture.CLAUSES)
    names = {model_in_use(leases).name}
    for options in (["--label", "rent"], ["--label", "rent"], ["--label", "JUR"], []):
        call_command("promote", "leases", "latest", *options)
        names.add(model_in_use(leases).name)
    assert "leases-1 is in use already" in capsys.readouterr().err
    assert (len(names), leases.promotions.count(), model_in_use(leases).name) == (4, 3, "leases-1")
    assert not leases.promotions.filter(version__kind=Kind.TOPIC).exists()
    with pytest.raises(CommandError, match="no label DEPOSIT"):
        call_command("promote", "leases", "1", "--label", "deposit")


def test_a_download_and_an_evaluation_name_the_model_that_they_used(leases, admin_client, tmp_path, capsys):
    def downloaded():
        response = admin_client.get("/api/v1/projects/leases/contracts/export/jsonl/")
        return json.loads(b"".join(response.streaming_content))["model"]

    starter = downloaded()
    model_promote(version_of(leases))
    assert downloaded() == "leases-1"
    model_roll_back(leases)
    assert downloaded() == starter
    (tmp_path / "known.csv").write_text("File,Start date\ncontract,1 May 2024")
    call_command("evaluate", "leases", str(tmp_path / "known.csv"), "--version", "latest", "--json")
    assert json.loads(capsys.readouterr().out)["model"] == "leases-1"


def test_a_released_promotion_still_replaces_the_starter_whole(db):
    project = project_create(name="Depots", labels=["warehouse"])
    version = version_of(project)
    project.promotions.create(version=version)
    assert model_in_use(project).versions == {"WAREHOUSE": version}
    assert model_in_use(project).folder() == version_folder(version)


def test_a_second_click_rolls_back_nothing_more(leases, admin_client):
    for _ in range(2):
        model_promote(version_of(leases))
    shown = re.search(r'name="promotion" value="(\d+)"', admin_client.get("/projects/leases/models/").text)[1]
    api = "/api/v1/projects/leases/"
    assert admin_client.get(f"{api}in-use/").json()["last_promotion"] == {"entity": int(shown), "topic": None}
    for address in ("/projects/leases/models/rollback/", f"{api}rollback/") * 2:
        assert admin_client.post(address, {"kind": "entity", "promotion": shown}).status_code in (200, 302)
    assert model_in_use(leases).name == "leases-1"
    stale = leases.promotions.get(undone=False)
    model_promote(version_of(leases))
    with pytest.raises(RefusedError, match="no longer the last"):
        model_roll_back(leases, promotion=stale.pk)


def test_an_exported_combination_is_real_files_and_each_part_answers_for_its_labels(leases, tmp_path):
    model_promote(version_of(leases), ["EDATE"])
    name = model_export(leases, None, tmp_path / "out")
    assert not any(path.is_symlink() for path in tmp_path.rglob("*"))
    sentences = [TaggerInput(OPENING, 0, 5000), TaggerInput("Nothing here.", 4000, 5000)]
    combined, alone = load_model(tmp_path / "out"), load_model(STARTER)
    assert [found.spans for found in combined.predict(sentences)] == [found.spans for found in alone.predict(sentences)]
    assert (combined.relevance(sentences) >= combined.threshold).tolist() == [True, False]
    assert Extractor(tmp_path / "out").name == name == model_in_use(leases).name


def test_an_estimate_is_called_so_has_no_figure_from_few_marks_and_its_errors_go_with_the_contract(
    leases, admin_client
):
    few = learnt(leases, right=2, marks=2)
    assert few.estimate["RENT"]["f1"] is None
    assert "Too few marks for a figure: 2 of 10" in admin_client.get("/projects/leases/models/1/").text
    version = learnt(leases, right=9)
    page = admin_client.get("/projects/leases/models/2/").text
    assert "75 (" in page
    assert "Out-of-fold estimate</a>, 12 marks" in page
    assert "The rent of unit 12" in page
    errors = admin_client.get("/api/v1/projects/leases/models/2/errors/").json()["results"]
    assert [error["text"][slice(*error["expected"][0])] for error in errors] == ["100 coins", "110 coins", "120 coins"]
    documents_delete(leases, [leases.documents.get().pk])
    assert not version.errors.exists()


def test_versions_that_a_label_only_passed_through_are_pruned(leases, monkeypatch):
    monkeypatch.setitem(KEPT, Architecture.BILSTM_CRF, 1)
    model_promote(version_of(leases), ["JUR"])
    for _ in range(2):
        model_promote(version_of(leases), ["RENT"], automatic=True)
    registry_prune(leases)
    assert [version.pruned for version in leases.versions.reverse()] == [False, True, False]
    model_roll_back(leases)
    assert model_in_use(leases).newest == version_named(leases, "1")


def test_a_public_file_is_stored_once_and_goes_with_the_last_version_that_needs_it(leases, tmp_path, monkeypatch):
    manifest, files = read_folder(STARTER)
    write_folder(tmp_path / "model", manifest, files | {"encoder.onnx": b"weights"})
    other = project_create(name="Other")
    versions = [version_of(project, folder=tmp_path / "model") for project in (leases, leases, other)]
    [stored] = set(SharedFile.objects.values_list("file", flat=True))
    assert "encoder.onnx" not in zipfile.ZipFile(versions[0].archive.open()).namelist()
    [local] = {(version_folder(version) / "encoder.onnx").resolve() for version in versions}
    model_export(leases, versions[0], tmp_path / "out")
    shutil.rmtree(local.parent)
    assert read_folder(tmp_path / "out")[1]["encoder.onnx"] == b"weights"

    monkeypatch.setattr(shared_files, "UNREGISTERED_FOR", timedelta(0))
    for project, still_there in ((leases, True), (other, False)):
        project_delete(project)
        shared_files_poll()
        assert default_storage.exists(stored) == still_there


def test_training_takes_a_preset_and_a_seed_and_refuses_what_it_does_not_know(leases, admin_client):
    def post(**options):
        return admin_client.post("/api/v1/projects/leases/train/", json.dumps(options), "application/json")

    asked = post(preset="tiny", seed=7).json()["id"]
    assert leases.jobs.get(pk=asked).options == {"trigger": "api", "preset": "tiny", "seed": 7}
    assert post(seed=7, preset="tiny").json()["id"] == asked != post().json()["id"]
    for options in ({"epochs": 3}, {"preset": "huge"}, {"seed": -1}, {"model": "clauses", "seed": 1}):
        assert post(**options).status_code in (400, 409)
    admin_client.post("/projects/leases/models/train/", {"preset": "paper", "seed": "3"})
    assert leases.jobs.filter(kind="train").first().options == {"trigger": "button", "preset": "paper", "seed": 3}


def test_an_admin_focuses_sampling_on_a_label(leases, admin_client):
    address = "/api/v1/projects/leases/focus/"
    admin_client.post("/projects/leases/learning/focus/", {"label": "RENT"})
    assert admin_client.get(address).json() == {"label": "RENT"}
    assert admin_client.put(address, {"label": "nothing"}, "application/json").status_code in (400, 409)
    assert admin_client.put(address, {"label": None}, "application/json").json() == {"label": None}
    call_command("sample", "leases", "--focus", "jur")
    assert 'value="JUR" selected' in admin_client.get("/projects/leases/learning/").text
