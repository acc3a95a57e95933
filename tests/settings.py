import atexit
import os
import shutil
import tempfile

# Never the developer's own data folder, database or broker.
os.environ["RULEWOOD_HOME"] = tempfile.mkdtemp(prefix="rulewood-tests-")
atexit.register(shutil.rmtree, os.environ["RULEWOOD_HOME"], ignore_errors=True)
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ.pop("REDIS_URL", None)

from dtsite.settings import *  # noqa: E402, F403

SECRET_KEY = "for tests only"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
