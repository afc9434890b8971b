"""Contract text and people's names for things stay text in every page, header, spreadsheet and label config."""

import csv
import io
from xml.etree import ElementTree

import openpyxl
from bs4 import BeautifulSoup

from annotation.accounts.tokens import token_create
from annotation.models import Kind, Task
from annotation.projects.services import label_add, project_create
from annotation.studio.screen import guidelines_html, label_config, stream_config, task_data
from tests.site.world import CONTRACT, furnish, party_added, readable

HOSTILE = "=1+1\"' evil=1><evil>$text{{7*7}}"
FORMULA = ("=", "+", "-", "@")


def injected(html):
    page = BeautifulSoup(html, "html.parser")
    return page.find("evil") or page.find(evil=True)


def test_hostile_names_stay_text(admin_client, admin_user):
    project = project_create(name=HOSTILE, guidelines=f"</script></textarea>{HOSTILE}", owner=admin_user)
    text = f"{HOSTILE} Ltd shall pay $5.\n\n" + CONTRACT.replace("Holdings", f"</script>{HOSTILE}")
    values = furnish(project, name=f"{HOSTILE};\r\nX-Evil: 1", text=text, topic=HOSTILE)
    label_add(project, name="Fee", definition=HOSTILE)
    token_create(admin_user, name=HOSTILE)
    correction = party_added(values, f"{HOSTILE} GmbH")
    verdicts = f"/api/v1/projects/{project.slug}/documents/{values['document']}/verdicts/"
    assert admin_client.post(verdicts, correction).status_code == 200

    showing, cells = 0, []
    for address in readable(values):
        response = admin_client.get(address)
        content, kind = response.getvalue(), response["Content-Type"]
        assert response.status_code == 200, address
        assert not any("\n" in value or "\r" in value for value in response.headers.values()), address
        if "html" in kind:
            assert not injected(content), address
            showing += b"&lt;evil&gt;" in content
        elif "spreadsheetml" in kind:
            book = openpyxl.load_workbook(io.BytesIO(content))
            found = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
            assert [cell.value for cell in found if cell.data_type == "f"] == [], address
            cells += [str(cell.value) for cell in found]
        elif "csv" in kind:
            found = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
            assert [cell for cell in found if cell.startswith(FORMULA)] == [], address
            cells += found
    assert showing > 25
    assert sum(HOSTILE in cell for cell in cells) > 5

    for config in (label_config(project), *(stream_config(project, kind) for kind in Kind)):
        # Label Studio reads a dollar sign in a value as the name of a task's field.
        fields = {part.get("value") for part in ElementTree.fromstring(config).iter() if "$" in part.get("value", "")}
        assert fields <= {"$before", "$text", "$after", "$contract", "$topics"}
    asked = Task(project=project, sentence=project.sentences.first(), kind=Kind.TOPIC)
    asked.label_set = project.label_sets.create(names=[HOSTILE])
    (choice,) = task_data(asked)["topics"]
    assert not injected(choice["html"] + guidelines_html(project))
    assert "$" not in choice["value"]
