from annotation.projects.services import project_create
from tests.support.projects import ingest, run_job

SCRIPT = "<script>alert(1)</script>"


def test_users_text_stays_text(admin_client):
    project = project_create(name=f"A {SCRIPT}", guidelines=SCRIPT)
    document = ingest(project, f"The fee is $500 {SCRIPT} a day.", "<img src=x>.txt")
    run_job(project, "sample")
    home = f"/projects/{project.slug}"
    for path in ("/", f"{home}/", f"{home}/contracts/", f"{home}/contracts/{document.pk}/", f"{home}/settings/"):
        page = admin_client.get(path).text
        assert "&lt;script&gt;" in page
        assert SCRIPT not in page
        assert "<img src=x>" not in page


def test_a_contract_is_shown_with_its_record_and_can_be_downloaded(admin_client, demo):
    document = demo.documents.get(name="office-lease.txt")
    page = admin_client.get(f"/projects/deals/contracts/{document.pk}/").text
    assert ">Ontario, Canada</button>" in page
    assert "5 years" in page
    assert admin_client.get(f"/projects/deals/contracts/{document.pk}/original/").getvalue() == document.read_original()
    assert len(admin_client.get("/projects/deals/records.csv").getvalue().splitlines()) == 13
