import pytest

from annotation.errors import RefusedError
from annotation.exchange.known_values import register_import
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.labels import label_set_of
from annotation.models import Origin, Task, TaskState
from tests.support.projects import answer, person

REGISTER = (
    "File;Effective date;Governing law;Notes\nMUTUAL-NDA;4 March 2024;California;ours\nloan.txt;2022-10-09;Peru;\n"
)


@pytest.fixture
def register(tmp_path):
    path = tmp_path / "register.csv"
    path.write_text(REGISTER + "missing.pdf;2020-01-01;Ohio;\n")
    return path


def marked(project):
    return {
        (span.label, truth.sentence.text[span.start : span.end])
        for truth in gold_labels(project)
        for span in truth.spans
    }


def test_known_values_become_weak_labels_and_the_rest_is_reported(demo, register):
    report = register_import(demo, register)
    assert marked(demo) == {("EDATE", "March 4, 2024"), ("JUR", "California"), ("EDATE", "9 October 2022")}
    assert {truth.origin for truth in gold_labels(demo)} == {Origin.WEAK}
    assert all("PARTY" in truth.unknown for truth in gold_labels(demo))
    assert [any(word in problem for problem in report.problems) for word in ("missing.pdf", "Peru", "Notes")] == [
        True
    ] * 3


def test_importing_again_adds_nothing(demo, register):
    register_import(demo, register)
    before = demo.annotations.count()
    assert (register_import(demo, register).changed_sentences, demo.annotations.count()) == (0, before)


def test_a_persons_label_wins(demo, register):
    register_import(demo, register)
    task = Task.objects.create(
        project=demo,
        sentence=demo.sentences.get(content__contains="State of California"),
        assignee=person(demo, "annotator-1"),
        state=TaskState.OPEN,
        label_set=label_set_of(demo, demo.label_names()),
    )
    answer(task)
    assert ("JUR", "California") not in marked(demo)


def test_a_register_of_other_contracts_is_refused(project, register):
    with pytest.raises(RefusedError, match="No row names a contract"):
        register_import(project, register)
