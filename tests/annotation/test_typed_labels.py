import pytest
from django.core.management import call_command

from annotation.errors import RefusedError
from annotation.projects.services import label_add
from lexiscan.fields.schema import Field


def test_the_command_adds_changes_and_lists_fields(project, capsys):
    call_command("label", "add", project.slug, "monthly rent", "--single", "--definition", "For one month.")
    call_command("label", "add", project.slug, "Monthly Rent", "--type", "money")
    call_command("label", "add", project.slug, "consent", "--type", "choice")
    call_command("label", "list", project.slug)
    lines = capsys.readouterr().out.splitlines()
    assert lines[-2:] == ["MONTHLY_RENT\tmoney, one value\tFor one month.", "CONSENT\tchoice (Yes, No), one value\t"]
    assert lines[4].startswith("EDATE\tdate, one value")
    assert project.labels.get(name="MONTHLY_RENT").field == Field("MONTHLY_RENT", "money", True, "For one month.")


@pytest.mark.parametrize(
    ("name", "details", "why"),
    [
        ("term", {"type": "money"}, "built in"),
        ("x", {"type": "colour"}, "type"),
        ("x", {"choices": ["a", "b"]}, "Only a field"),
        ("x", {"type": "choice", "choices": ["a"]}, "2 to 20"),
        ("x", {"type": "choice", "choices": ["Yes", "yes."]}, "differ only"),
    ],
)
def test_a_field_that_makes_no_sense_is_refused(project, name, details, why):
    with pytest.raises(RefusedError, match=why):
        label_add(project, name=name, **details)
