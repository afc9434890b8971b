"""The programs that `bin/setup --tests` installs for the tests of the scaled set-up."""

import os
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

REPOSITORY = Path(__file__).parents[2]
FOLDERS = [
    Path(sys.executable).parent,
    Path(sys.prefix, "tools", "bin"),
    *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
]
# Last, since they hold their own copies of other programs.
FALLBACKS = ["/usr/sbin", Path(sys.prefix, "postgresql", "bin"), Path(sys.prefix, "nginx", "sbin")]
PATH = os.pathsep.join(map(str, [*FOLDERS, os.environ["PATH"], *FALLBACKS]))


def tool(name):
    """Its path. Without it the test is skipped, except where every test must run."""
    if path := shutil.which(name, path=PATH):
        return path
    give_up = pytest.fail if os.environ.get("LEXISCAN_TESTS_SKIP_NOTHING") else pytest.skip
    return give_up(f"{name} is missing: see 'Tests' in docs/deployment.md.")


def certificate_write(folder):
    """A self-signed one for localhost, as lexiscan.crt and lexiscan.key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = unsigned.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False).sign(
        key, hashes.SHA256()
    )
    pem = serialization.Encoding.PEM
    (folder / "lexiscan.crt").write_bytes(signed.public_bytes(pem))
    (folder / "lexiscan.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
