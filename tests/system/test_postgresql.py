import os
import subprocess
import sys

from tests.datasets import ROOT
from tests.services import new_database


def test_the_web_tests_pass_on_postgresql(postgresql):
    variables = os.environ | {"TEST_DATABASE_URL": new_database(postgresql, "web")}
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "tests/web"]
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-10_000:]
