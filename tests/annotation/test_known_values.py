import pytest

from annotation.errors import RefusedError
from annotation.exchange.known_values import register_import
from annotation.labelling.gold.entities import gold_labels
from annotation.labelling.labels import label_set_of
from annotation.models import KnownValue, Origin, Task, TaskState
from annotation.projects.services import label_add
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


def test_a_second_register_with_other_columns_keeps_the_first_ones_labels(demo, register):
    register_import(demo, register)
    register.write_text("File,Start date,Term\nmutual-nda,on signature,\nloan,,none\n")
    report = register_import(demo, register)
    assert "“on signature” is not a date" in report.problems[0]
    assert marked(demo) == {("EDATE", "March 4, 2024"), ("JUR", "California"), ("EDATE", "9 October 2022")}
    loan = [truth for truth in gold_labels(demo) if "9 October 2022" in truth.sentence.text]
    assert not {"EDATE", "TERM"} & loan[0].unknown
    stored = KnownValue.objects.filter(document__name__contains="loan")
    assert dict(stored.values_list("label", "right")) == {"EDATE": ["2022-10-09"], "JUR": ["Peru"], "TERM": []}


def test_a_choice_field_takes_its_choices_from_the_register(demo, register):
    label_add(demo, name="secrecy", type="choice")
    register.write_text("File,Secrecy\nmutual-nda,Mutual\nloan,One way\nsupply,mutual\n")
    assert register_import(demo, register).problems == []
    assert [choice.lower() for choice in demo.labels.get(name="SECRECY").choices] == ["mutual", "one way"]
