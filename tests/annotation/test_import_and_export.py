import json
import uuid
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rest_framework.test import APIClient

from annotation.errors import RefusedError
from annotation.exchange import importing
from annotation.exchange.export import WRITERS, export_bytes
from annotation.exchange.importing import file_import
from annotation.labelling.assignment import task_next
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.queue.entities import pool
from annotation.models import Role, Split
from annotation.projects.services import label_retire, project_create
from annotation.review.entities import brief_of, sentence_adjudicate
from diligence.records.services import record_of
from tests.support.projects import answer, ingest, person
from tests.support.server import result_of
from training.runs.entities import snapshot_take

FILES = Path(__file__).with_name("label_files")
AWKWARD = [
    {"text": " 😀 Acme  Ltd\r\n& Sons pays\t$1,000.50 ", "label": [[3, 20, "PARTY"], [26, 35, "MONEY"]]},
    {"text": "AcmeBirch", "label": [[0, 4, "PARTY"], [4, 9, "PARTY"]]},
    {"text": "Nothing here.", "label": []},
    {"text": "Nothing here.", "label": []},
]


@pytest.fixture
def take(tmp_path):
    def importing(project, content, name="labels.jsonl", **options):
        if isinstance(content, list):
            content = "\n".join(map(json.dumps, content))
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return file_import(project, tmp_path / name, **options)

    return importing


def exported(project, format, **options):
    return b"".join(export_bytes(project, format, **options))


def rows_of(project):
    return [
        {"text": truth.sentence.text, "label": [list(s[:3]) for s in truth.spans]} for truth in gold_labels(project)
    ]


def words_of(rows):
    return [[("".join(row["text"][start:end].split()), label) for start, end, label in row["label"]] for row in rows]


def new_project():
    return project_create(name=uuid.uuid4().hex)


@st.composite
def labelled_rows(draw):
    word = st.text("aB7$.#😀é\u200d", min_size=1, max_size=3)
    gap = st.sampled_from(["", " ", "  ", "\r\n", "\t", "\u00a0", "\u2028"])
    parts = st.tuples(st.tuples(word, gap, word).map("".join), st.sampled_from([None, "PARTY", "JUR"]), gap)
    text, spans = draw(gap), []
    for words, label, after in draw(st.lists(parts, min_size=1, max_size=4)):
        spans += [[len(text), len(text + words), label]] if label else []
        text += words + after
    return {"text": text, "label": spans}


def quoting(row):
    """Marks that cut words after a Windows line end are taken for miscounted, unless they quote their words."""
    spans = [{"start": a, "end": b, "label": label, "text": row["text"][a:b]} for a, b, label in row["label"]]
    return {"text": row["text"], "spans": spans}


@settings(derandomize=True, deadline=None, max_examples=12, suppress_health_check=list(HealthCheck))
@given(st.lists(labelled_rows(), min_size=1, max_size=8))
def test_round_trips_keep_every_span(db, take, rows):
    source = new_project()
    take(source, [*AWKWARD, *map(quoting, rows)])
    assert rows_of(source) == AWKWARD + rows
    for format, name in (("jsonl", "out.jsonl"), ("label-studio", "out.json")):
        take(copy := new_project(), exported(source, format), name)
        assert exported(copy, format) == exported(source, format)
    take(copy := new_project(), exported(source, "conll"), "out.conll")
    assert words_of(rows_of(copy)) == words_of(AWKWARD + rows)
    assert exported(copy, "conll") == exported(source, "conll")


def test_spacy_reads_the_docbin(project, take):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    def read():
        docs = DocBin().from_bytes(exported(project, "docbin")).get_docs(Vocab())
        return [{"text": doc.text, "label": [[e.start_char, e.end_char, e.label_] for e in doc.ents]} for doc in docs]

    assert read() == []
    take(project, AWKWARD)
    assert read() == AWKWARD


def test_datasets_loads_the_json_lines(project, take, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    from datasets import Dataset

    take(project, AWKWARD[::-1])
    (tmp_path / "out.jsonl").write_bytes(exported(project, "jsonl"))
    loaded = Dataset.from_json(str(tmp_path / "out.jsonl"), cache_dir=str(tmp_path))
    assert list(loaded["text"]) == [row["text"] for row in AWKWARD[::-1]]
    assert (loaded[2]["tokens"], loaded[2]["ner_tags"]) == (["Acme", "Birch"], ["B-PARTY", "B-PARTY"])


def test_imported_texts_are_trained_on_and_not_asked_again(project, take):
    take(project, "".join(f"Party{n} B-PARTY\npays O\n$1,000 B-MONEY\n\n" for n in range(200)), "labels.conll")
    assert snapshot_take(project).examples == 200
    assert {truth.unknown for truth in gold_labels(project)} == {frozenset(["EDATE", "TDATE", "TERM", "JUR"])}
    assert not pool(project).exists()
    assert not project.documents.contracts().exists()
    assert exported(project, "conll").startswith(b"Party0\tB-PARTY\npays\tO\n$1,000\tB-MONEY\n\n")


def test_a_repeat_adds_nothing_and_a_corrected_file_only_its_news(project, take):
    take(project, AWKWARD)
    again = take(project, AWKWARD, "renamed.jsonl")
    assert (again.new_sentences, again.new_answers, project.documents.count()) == (0, 0, 1)
    corrected = [*AWKWARD[:3], {"text": "Nothing here.", "label": [[0, 7, "PARTY"]]}, {"text": "More.", "label": []}]
    report = take(project, corrected)
    assert (report.new_sentences, report.new_answers, report.replaced) == (1, 2, 1)
    assert (rows_of(project), project.annotations.count()) == (corrected, 6)


def test_a_long_text_is_cut_into_sentences_but_never_through_a_span(project, take):
    text = "The Supplier delivers the goods on time. " * 60 + "It is Acme Trading.\r\nAnd Sons who pays."
    row = {"text": text, "label": [[4, 12, "PARTY"], [text.index("Acme"), text.index(" who"), "PARTY"]]}
    assert take(project, [row, row]).new_sentences == 2 * 61
    assert [spans for spans in words_of(rows_of(project)) if spans] == words_of(
        [row | {"label": [span]} for span in row["label"] * 2]
    )
    assert take(project, [row, row]).new_answers == 0


@pytest.mark.parametrize("fault", [[[0, 99, "PARTY"]], [[0, 4, "1st/label"]]])
def test_a_fault_adds_nothing(project, take, fault):
    with pytest.raises(RefusedError, match=r"labels.jsonl, line 6"):
        take(project, [*AWKWARD, {"text": "New label", "label": [[0, 3, "NEW"]]}, {"text": "Last", "label": fault}])
    assert (project.documents.count(), project.annotations.count(), len(project.label_names())) == (0, 0, 6)
    folder = f"projects/{project.key}/originals"
    assert not default_storage.exists(folder) or default_storage.listdir(folder)[1] == []


def test_new_labels_need_asking_for_once_people_label(project, take):
    row = {"text": "Acme on Monday at noon", "label": [[0, 4, "org"], [8, 14, "Effective date"], [18, 22, "Time"]]}
    ingest(project, "Somebody labels this sentence.")
    answer(task_next(project, person(project, "annotator-1")))
    with pytest.raises(RefusedError, match="line 1: the project has no label ORG"):
        take(project, [row])
    take(project, [row], renames=["ORG=party", "time="])
    assert rows_of(project)[-1]["label"] == [[0, 4, "PARTY"], [8, 14, "EDATE"]]
    assert take(project, [row], add_labels=True).new_labels == ["ORG", "TIME"]


def test_several_annotators_agree_dispute_or_are_set_aside(project, take):
    def task(text, *marks):
        return {
            "data": {"text": text},
            "annotations": [{"completed_by": n, "result": result_of(m)} for n, m in enumerate(marks)],
        }

    party, term = [(0, 4, "PARTY")], [(0, 4, "TERM")]
    report = take(
        project, [task("Acme agrees", party, party), task("Acme differs", party, term), task("Both", party + term)]
    )
    assert report.problems == ["labels.jsonl, line 3: Two marks overlap (PARTY and TERM)."]
    assert [row["text"] for row in rows_of(project)] == ["Acme agrees"]
    assert list(project.cases.values_list("concern", flat=True)) == ["dispute", "set_aside"]
    brief = brief_of(project, project.cases.last().sentence)
    assert (brief.common, brief.versions[0].left_out) == (party, [("Both", "TERM")])


def test_labels_for_a_held_out_contract_stay_out_of_training(project, take):
    ingest(project, "Acme Ltd is held out.")
    project.sentences.update(split=Split.TEST)
    report = take(project, [{"text": "Acme Ltd is held out.", "label": [[0, 8, "PARTY"]]}])
    assert (report.new_sentences, report.held_out, list(gold_labels(project, split=Split.TRAINING))) == (0, 1, [])


def test_weak_labels_stay_weak_through_a_round_trip(project, take):
    ingest(project, "This Agreement is governed by the laws of Kenya.", "nda.txt")
    take(project, [{"id": "nda", "jurisdiction": ["Kenya"]}])
    take(copy := new_project(), exported(project, "jsonl", weak=True))
    assert (exported(copy, "jsonl"), exported(copy, "jsonl", weak=True)) == (b"", exported(project, "jsonl", weak=True))


def test_the_page_and_the_api(project, client):
    def upload():
        return {"file": SimpleUploadedFile("labels.conll", b"Acme\tB-PARTY\n\n")}

    api, path = APIClient(), f"/api/v1/projects/{project.slug}"
    api.force_authenticate(person(project, "annotator-1"))
    assert api.get(f"{path}/export/conll/").status_code == 403
    api.force_authenticate(person(project, "reviewer-1", Role.REVIEWER))
    assert (api.post(f"{path}/import/", upload()).status_code, api.get(f"{path}/export/pdf/").status_code) == (403, 400)
    api.force_authenticate(manager := person(project, "manager-1", Role.ADMIN))
    assert api.post(f"{path}/import/", upload()).json()["new_answers"] == 1
    client.force_login(manager)
    page = reverse("exchange", args=[project.slug])
    client.post(reverse("import-labels", args=[project.slug]), upload())
    assert "New answers: 0" in client.get(page).content.decode()
    for download in (api.get(f"{path}/export/conll/"), client.get(page, {"format": "conll"})):
        assert b"".join(download.streaming_content) == b"Acme\tB-PARTY\n\n"


def test_each_loose_text_is_a_group_of_its_own(project, take):
    take(project, [{"text": f"Party{n % 29} pays.", "label": [[0, 6, "PARTY"]]} for n in range(30)])
    assert len({gold.group for gold in gold_labels(project)}) == 29


def test_the_projects_own_conll_export_adds_nothing(project, take):
    ingest(project, "Orvane (UK) Ltd. pays USD500, at once.\n\nNothing else is owed.")
    annotator = person(project, "annotator-1")
    while task := task_next(project, annotator):
        answer(task, [(0, 16, "PARTY"), (25, 28, "MONEY")] if "Orvane" in task.sentence.content else [])
    project.sentences.update(split=Split.TEST)
    conll = exported(project, "conll")
    report = take(project, conll + conll, "own.conll")
    assert (report.new_sentences, report.new_answers, report.passed_over) == (0, 0, 2)
    assert take(project, conll, "own.conll", annotator="a copy").held_out == 2
    assert (exported(project, "conll"), project.cases.count()) == (conll, 0)


def test_an_answer_that_contradicts_an_annotators_goes_to_review(project, take):
    ingest(project, "Acme Ltd pays.")
    answer(task := task_next(project, person(project, "annotator-1")), [(0, 8, "PARTY")])
    report = take(project, [{"text": "Acme Ltd pays.", "label": [[0, 4, "PARTY"]]}])
    assert (report.disputed, project.cases.get().concern, rows_of(project)) == (1, "dispute", [])
    sentence_adjudicate(project, task.sentence, spans=[[0, 8, "PARTY"]], by=person(project, "reviewer-1"))
    assert take(project, [{"text": "Acme Ltd pays.", "label": [[5, 8, "PARTY"]]}]).overruled == 1


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("doccano-crlf-offsets-shifted.jsonl", [("PellamBakeries", "PARTY"), ("17March2024", "EDATE")]),
        ("conll-label-with-space-refused.conll", [("22March2024", "EDATE")]),
        ("label-studio-csv-misleading-refusal.csv", [("ArunMotors", "PARTY")]),
    ],
)
def test_files_as_other_tools_write_them(project, name, marks):
    file_import(project, FILES / name)
    assert words_of(rows_of(project)) == [marks]


def test_an_export_of_file_addresses_is_refused(project):
    with pytest.raises(RefusedError, match="addresses of files"):
        file_import(project, FILES / "label-studio-address-as-text.json")


def test_an_import_that_another_overtakes_adds_nothing_twice(project, take, monkeypatch):
    prepare = importing.document_inserts

    def overtaken(*arguments):
        monkeypatch.undo()
        inserts = prepare(*arguments)
        take(project, AWKWARD, "labels.jsonl")
        return inserts

    monkeypatch.setattr(importing, "document_inserts", overtaken)
    assert take(project, AWKWARD).new_answers == 0
    assert rows_of(project) == AWKWARD
    assert json.loads(project.documents.get().read_original())["part"] == 1


def test_the_page_shows_every_problem(project, admin_client):
    marks = result_of([(0, 4, "PARTY"), (0, 4, "TERM")])
    tasks = [{"data": {"text": f"Both {n}"}, "annotations": [{"result": marks}]} for n in range(18)]
    upload = {"file": SimpleUploadedFile("export.json", json.dumps(tasks).encode())}
    admin_client.post(reverse("import-labels", args=[project.slug]), upload)
    page = admin_client.get(reverse("exchange", args=[project.slug])).text
    assert (page.count("Two marks overlap"), page.count("export.json, part 1")) == (18, 1)


def test_a_retired_label_is_in_no_export(project, take):
    document = ingest(project, "The rent of Orvane Ltd is due monthly.")
    take(project, [{"text": "The rent of Orvane Ltd is due monthly.", "label": [[30, 37, "RHYTHM"]]}])
    data = document.record.data
    data["entities"].append(
        {"label": "RHYTHM", "start": 30, "end": 37, "text": "monthly", "page": 1, "boxes": [], "confidence": 1}
    )
    data["fields"] = {"RHYTHM": [{"value": "monthly", "confidence": 1, "mentions": [len(data["entities"]) - 1]}]}
    document.record.save()

    def exports():
        return [json.dumps(record_of(document).to_dict()), *(str(exported(project, one)) for one in WRITERS)]

    assert all("RHYTHM" in export for export in exports())
    label_retire(project.labels.get(name="RHYTHM"))
    assert not any("RHYTHM" in export for export in exports())
