"""What the real Redis and SeaweedFS let in, and how LexiScan reports a refusal."""

import socket
import ssl
import subprocess
from contextlib import suppress

import boto3
import pytest

from annotation.jobs.outages import BUCKET_MISSING, STORAGE_REFUSES, outage_behind
from tests.support.server import Server, free_port, wait_for
from tests.support.stack import Stack
from tests.support.tools import certificate_write, tool

HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def test_redis_over_tls_must_show_a_trusted_certificate_with_its_own_name(tmp_path):
    certificate_write(tmp_path)
    port, server = free_port(), Server(tmp_path / "home")
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    files = "--tls-cert-file lexiscan.crt --tls-key-file lexiscan.key"

    def check(host, query=""):
        server.environment["LEXISCAN_BROKER_URL"] = f"rediss://{host}:{port}/0{query}"
        return server.run("check", "--only", "broker", check=False).stdout

    with subprocess.Popen([tool("redis-server"), *options.split(), *files.split()], cwd=tmp_path) as redis:
        try:
            wait_for(lambda: listens(port), "Redis")
            trust = f"?ssl_ca_certs={tmp_path / 'lexiscan.crt'}"
            assert "certificate verify failed" in check("localhost")
            assert "mismatch" in check("127.0.0.1", trust)
            assert check("localhost", trust).startswith("ok")
        finally:
            redis.kill()


@pytest.fixture(scope="module")
def stack():
    running = Stack()
    try:
        yield running.up("storage")
    finally:
        running.stop()


def test_the_file_stores_grpc_port_talks_to_nobody(stack):
    port = stack.ports["8333"] + 10_000
    wait_for(lambda: listens(port), "the gRPC port")
    with socket.create_connection(("127.0.0.1", port), 60) as plain, suppress(ConnectionResetError):
        plain.sendall(HTTP2_GREETING)
        assert plain.recv(9) == b""
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname = False
    trusting.verify_mode = ssl.CERT_NONE
    with socket.create_connection(("127.0.0.1", port), 2) as link, pytest.raises((TimeoutError, ssl.SSLError)):
        trusting.wrap_socket(link)


@pytest.mark.parametrize(("key", "said"), [("wrong", STORAGE_REFUSES), (None, BUCKET_MISSING)])
def test_a_store_that_answers_is_not_said_to_be_down(stack, key, said):
    client = boto3.client(
        "s3",
        region_name="us-east-1",
        endpoint_url=stack.environment["LEXISCAN_S3_URL"],
        aws_access_key_id=stack.environment["LEXISCAN_S3_ACCESS_KEY"],
        aws_secret_access_key=key or stack.environment["LEXISCAN_S3_SECRET_KEY"],
    )
    with pytest.raises(client.exceptions.ClientError) as raised:
        client.list_objects_v2(Bucket="absent")
    assert outage_behind(raised.value) == said
