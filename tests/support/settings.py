"""The product's settings, in a home that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["LEXISCAN_HOME"] = tempfile.mkdtemp(prefix="lexiscan-tests-")
atexit.register(shutil.rmtree, os.environ["LEXISCAN_HOME"], ignore_errors=True)

from lexiscan.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
