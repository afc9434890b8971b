"""The product's settings, in a home that is thrown away.

With LEXISCAN_TESTS_SCALED set, the database is PostgreSQL and the files are in S3, on servers that this process starts.
"""

import atexit
import os
import shutil
import tempfile
from unittest.mock import patch

# No test may reach an installation that the shell's variables name.
for name in [name for name in os.environ if name.startswith("LEXISCAN_")]:
    if not name.startswith(("LEXISCAN_TESTS_", "LEXISCAN_STUDIO_ENVIRONMENTS")):
        del os.environ[name]
os.environ["LEXISCAN_HOME"] = tempfile.mkdtemp(prefix="lexiscan-tests-")
# Nothing is downloaded. The tests of the encoder make a tiny one.
os.environ |= {"LEXISCAN_ENCODER": "none", "LEXISCAN_ENCODERS": f"{os.environ['LEXISCAN_HOME']}/encoders"}
# Starting a worker again costs more than keeping it.
os.environ["LEXISCAN_WORKER_IDLE_SECONDS"] = "3600"
atexit.register(shutil.rmtree, os.environ["LEXISCAN_HOME"], ignore_errors=True)

servers = {}
if os.environ.get("LEXISCAN_TESTS_SCALED"):
    from tests.support.stack import Stack

    stack = Stack()
    atexit.register(stack.stop)
    variables = stack.up("database", "storage").environment.items()
    servers = {name: value for name, value in variables if name.startswith(("LEXISCAN_DATABASE_", "LEXISCAN_S3_"))}

with patch.dict(os.environ, servers):
    from lexiscan.site.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
