"""Deleting by the command, on a real PostgreSQL and a real S3 store, checked with their own clients."""

import subprocess
import uuid

import boto3
import pytest

from tests.support.stack import Stack
from tests.support.tools import tool
from tests.support.traces import files_with, holds


@pytest.fixture
def stack():
    scaled = Stack()
    try:
        yield scaled.up("database", "storage", "broker")
    finally:
        scaled.stop()


def places_holding(stack, marker):
    settings = {name.removeprefix("LEXISCAN_"): value for name, value in stack.environment.items()}
    dump = subprocess.run([tool("pg_dump"), settings["DATABASE_URL"]], check=True, capture_output=True).stdout
    keys = {"aws_access_key_id": settings["S3_ACCESS_KEY"], "aws_secret_access_key": settings["S3_SECRET_KEY"]}
    bucket = boto3.resource("s3", endpoint_url=settings["S3_URL"], **keys).Bucket(settings["S3_BUCKET"])
    found = {
        "database": holds(dump, marker),
        "bucket": any(holds(stored.get()["Body"].read(), marker) for stored in bucket.objects.all()),
        "disk": files_with(marker, stack.disk_of("site.commands")),
    }
    return {place for place, is_there in found.items() if is_there}


def test_a_contract_and_then_its_project_leave_the_database_and_the_bucket(stack, tmp_path):
    markers = {name: f"Zq{uuid.uuid4().hex[:12]}" for name in ("lease", "loan")}
    for name, marker in markers.items():
        text = f"{name.upper()} AGREEMENT\n\nThis Agreement is made between {marker} Ltd and Dunmore Inc. for $900."
        (tmp_path / f"{name}.txt").write_text(text)
    stack.run("project", "create", "deals")
    stack.run("ingest", "deals", tmp_path, "--deal", markers["loan"])
    assert places_holding(stack, markers["lease"]) == {"database", "bucket"}

    assert "Deleted." in stack.run("delete", "deals", "--contract", "lease.txt", "--yes").stderr
    assert [places_holding(stack, marker) for marker in markers.values()] == [set(), {"database", "bucket"}]

    stack.run("delete", "deals", "--whole-project", "--yes")
    assert places_holding(stack, markers["loan"]) == set()
