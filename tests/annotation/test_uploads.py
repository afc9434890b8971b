"""What becomes of uploads that cannot be taken, of odd names, and of the metadata that goes with them."""

import io
import random
import zipfile
from email.message import EmailMessage

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation.documents.ingest import documents_retry

API = "/api/v1/projects/deals"


def zipped(**files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(f"{name}.txt", content)
    return packed.getvalue()


def upload(client, name, content, **more):
    sent = {"file": SimpleUploadedFile(name, content), **more}
    return client.post("/projects/deals/contracts/upload/", sent)


def test_what_cannot_be_unpacked_stays_listed_until_it_arrives_whole(project, admin_client):
    mail = EmailMessage()
    mail["Subject"] = "The lease"
    mail.set_content("I forgot to attach it.")
    whole = zipped(lease="A lease.")
    locked = whole.replace(b"PK\x01\x02\x14\x03\x14\x00\x00", b"PK\x01\x02\x14\x03\x14\x00\x01")
    files = {"damaged.zip": whole[:20], "locked.zip": locked, "empty.eml": mail.as_bytes()}
    for name, content in [*files.items()] * 2:
        upload(admin_client, name, content)
    assert documents_retry(project) == 0
    listed = admin_client.get(f"{API}/contracts/?state=failed").json()["results"]
    assert sorted(row["name"] for row in listed if row["error"]) == sorted(files)
    for page in ("contracts/", "contracts/add/", f"contracts/{listed[-1]['id']}/"):
        assert b"damaged.zip" in admin_client.get(f"/projects/deals/{page}").content
    assert admin_client.get(f"/projects/deals/contracts/{listed[0]['id']}/original/").status_code == 404

    upload(admin_client, "damaged.zip", whole)
    assert [document.name for document in project.documents.all()] == [
        "locked.zip",
        "empty.eml",
        "damaged.zip/lease.txt",
    ]


@pytest.mark.parametrize("before", [10, 65_400, 200_000])
def test_a_file_whose_name_is_not_utf8_is_kept(project, admin_client, before):
    files = {b"first.txt": random.Random(0).randbytes(before), b"M\xfcller.txt": b"\xfc", "Zoë.txt".encode(): b"z"}
    head = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="%s"\r\n\r\n%s\r\n'
    body = b"".join(head % pair for pair in files.items()) + b"--cut--\r\n"
    admin_client.generic("POST", f"{API}/documents/", body, "multipart/form-data; boundary=cut")
    stored = {document.name: document.read_original() for document in project.documents.all()}
    assert stored == dict(zip(["first.txt", "Müller.txt", "Zoë.txt"], files.values(), strict=True))


def test_metadata_is_given_on_the_page_over_rest_and_by_the_command(project, admin_client, tmp_path):
    def metadata():
        return [
            (row["deal"], row["folder"], row["tags"]) for row in admin_client.get(f"{API}/documents/").json()["results"]
        ]

    upload(admin_client, "room.zip", zipped(a="One."), deal=" Atlas ", folder="", tags="urgent, EU;eu")
    sent = {"file": SimpleUploadedFile("b.txt", b"Two."), "folder": "\\Legal\\2024\\", "tags": ["x", "y"]}
    admin_client.post(f"{API}/documents/", sent)
    assert metadata() == [("Atlas", "room.zip", ["urgent", "EU"]), ("", "Legal/2024", ["x", "y"])]

    project.jobs.all().delete()
    (tmp_path / "again.txt").write_text("One.")
    call_command("ingest", "deals", tmp_path / "again.txt", "--tag", "Urgent", "--tag", "signed")
    second = project.documents.last().pk
    admin_client.patch(f"{API}/documents/{second}/", {"deal": "Borealis", "tags": []}, content_type="application/json")
    assert metadata() == [("Atlas", "room.zip", ["urgent", "EU", "signed"]), ("Borealis", "Legal/2024", [])]
    assert "300 characters" in upload(admin_client, "c.txt", b"Three.", deal="a" * 301).json()["error"]
